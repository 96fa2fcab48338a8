select count(*) as duties from staff join shifts on staff.id = shifts.lead or staff.id = shifts.backup
select count(lead) + count(backup) as duties from shifts
