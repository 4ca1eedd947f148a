-- Today's exposure to each currency under each day's move. Prices stand still.
select date, currency as part, exposure_eur * (factor - 1) as pnl_eur
from (select currency, sum(value_eur) as exposure_eur from trades where currency <> 'EUR' group by currency)
join fx_moves using (currency)
