-- Units of each currency for one euro, at the two closes. An amount is divided by it to give euros.
select date, currency, rate from market_data where date in (select date from trades) and currency <> 'EUR'
union all
select distinct date, 'EUR', 1.0 from trades
order by date, currency
