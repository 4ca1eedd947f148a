-- The whole curve moves. Convexity makes a fall gain more than a rise loses.
select currency, sum(value_eur) as value_eur,
       sum(value_eur * (exp(-:shift_bp / 10000 * years) - 1)) as change_eur,
       sum(value_eur * (exp(-0.01 * years) - 1)) as up_100_eur,
       sum(value_eur * (exp(0.01 * years) - 1)) as down_100_eur
from trades
where years > 0
group by currency
