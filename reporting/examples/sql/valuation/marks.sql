-- The value of one unit of each instrument that is held at either close, in its own currency.
with discounted as (select date, instrument, sum(present_value) as value from flows group by date, instrument)
select date, instrument, asset_class, currency,
       case when asset_class = 'cash' then 1.0
            when asset_class in ('bond', 'forward') then coalesce(discounted.value, 0.0) -- or it has matured
            else prices.price end as mark
from (select distinct date from trades)
cross join instruments
left join prices using (date, instrument)
left join discounted using (date, instrument)
where instrument in (select instrument from trades)
order by date, instrument
