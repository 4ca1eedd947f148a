-- Each desk's net holding of each instrument at the two closes.
select date, desk, instrument, asset_class, currency, sum(quantity) as quantity, mark,
       sum(quantity) * mark as value_local,
       sum(quantity) * mark / rate as value_eur
from trades left join marks using (date, instrument) left join fx using (date, currency)
group by date, desk, instrument
