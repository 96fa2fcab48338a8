select count(*) as people, sum(pay) as payroll, max(pay) as top from staff where team = 'it'
select kind, sum(amount) as claimed from claims join staff on claims.staff = staff.id where team = 'it' group by kind order by 2 desc
select name, pay from staff where team = 'it' and pay > (select avg(pay) from staff) order by pay desc, name limit 3
select count(*) as led, sum(hours) as hours from shifts where lead in (select id from staff where team = 'it')
select count(*) as people, sum(pay) as payroll, max(pay) as top from staff where team = 'legal'
select kind, sum(amount) as claimed from claims join staff on claims.staff = staff.id where team = 'legal' group by kind order by 2 desc
select name, pay from staff where team = 'legal' and pay > (select avg(pay) from staff) order by pay desc, name limit 3
select count(*) as led, sum(hours) as hours from shifts where lead in (select id from staff where team = 'legal')
select count(*) as people, sum(pay) as payroll, max(pay) as top from staff where team = 'ops'
select kind, sum(amount) as claimed from claims join staff on claims.staff = staff.id where team = 'ops' group by kind order by 2 desc
select name, pay from staff where team = 'ops' and pay > (select avg(pay) from staff) order by pay desc, name limit 3
select count(*) as led, sum(hours) as hours from shifts where lead in (select id from staff where team = 'ops')
select count(*) as people, sum(pay) as payroll, max(pay) as top from staff where team = 'sales'
select kind, sum(amount) as claimed from claims join staff on claims.staff = staff.id where team = 'sales' group by kind order by 2 desc
select name, pay from staff where team = 'sales' and pay > (select avg(pay) from staff) order by pay desc, name limit 3
select count(*) as led, sum(hours) as hours from shifts where lead in (select id from staff where team = 'sales')
select (select count(*) from staff) as people, sum(amount) as claimed from claims
select sum(amount) as claimed, (select sum(amount) from claims) as everything from claims where kind = 'books'
select staff, max(amount) as largest from claims where kind = 'books' group by staff having count(*) > 1 order by 2 desc limit 3
select count(*) as never from staff where not exists (select id from claims where claims.staff = staff.id and kind = 'books')
select sum(amount) as claimed, (select sum(amount) from claims) as everything from claims where kind = 'meals'
select staff, max(amount) as largest from claims where kind = 'meals' group by staff having count(*) > 1 order by 2 desc limit 3
select count(*) as never from staff where not exists (select id from claims where claims.staff = staff.id and kind = 'meals')
select sum(amount) as claimed, (select sum(amount) from claims) as everything from claims where kind = 'travel'
select staff, max(amount) as largest from claims where kind = 'travel' group by staff having count(*) > 1 order by 2 desc limit 3
select count(*) as never from staff where not exists (select id from claims where claims.staff = staff.id and kind = 'travel')
select name, count(*) as shifts from staff join shifts on staff.id = lead where team = 'it' group by name order by 2 desc, 1 limit 2
select name, count(*) as shifts from staff join shifts on staff.id = lead where team = 'legal' group by name order by 2 desc, 1 limit 2
select name, count(*) as shifts from staff join shifts on staff.id = lead where team = 'ops' group by name order by 2 desc, 1 limit 2
select name, count(*) as shifts from staff join shifts on staff.id = lead where team = 'sales' group by name order by 2 desc, 1 limit 2
