-- The points of each zero curve at the two closes, as fractions and years.
select date, currency, tenor,
       cast(tenor as real) / iif(tenor like '%M', 12, 1) as years,
       percent / 100 as zero
from curves
where date in (select date from trades)
order by date, currency, years
