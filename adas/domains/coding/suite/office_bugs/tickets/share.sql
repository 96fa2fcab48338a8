select (select count(*) from staff) as staff, sum(amount) as claimed from claims
