select scenario, sum(prices_eur) as prices_eur, sum(rates_eur) as rates_eur, sum(fx_eur) as fx_eur,
       sum(cross_eur) as cross_eur, sum(pnl_eur) as pnl_eur,
       sum(pnl_eur) / (select sum(value_eur) from trades) as of_net_value
from shocked
group by scenario
order by pnl_eur
