"""Print a report: python main.py REPORT [ARGUMENT...]"""

import sys

import reports

REPORTS = {
    "customer": reports.customer,
    "revenue": reports.revenue,
    "unsent": reports.unsent,
    "buyers": reports.buyers,
    "product": reports.product,
}

if __name__ == "__main__":
    REPORTS[sys.argv[1]](*sys.argv[2:])
