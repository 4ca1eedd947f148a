-- The last :days days of the rates' history, each with the day before it.
select * from (
  select date, lag(date) over (order by date) as previous from (select distinct date from market_data))
order by date desc
limit cast(:days as integer)
