-- Rates are in units per euro, so euros are multiplied by them to give the currency.
with totals as (
  select currency, sum(max(value_eur, 0)) as long_eur, sum(min(value_eur, 0)) as short_eur,
         sum(value_eur) as net_eur
  from trades group by currency),
rated as (select *, iif(currency = 'EUR', 1.0, rate) as per_euro from totals left join market_data using (currency))
select currency, per_euro as rate, net_eur * per_euro as net_local, long_eur, short_eur, net_eur,
       net_eur / sum(net_eur) over () as share
from rated
order by abs(net_eur) desc, currency
