select desk,
       sum(max(value_eur, 0)) as long_eur,
       sum(min(value_eur, 0)) as short_eur,
       sum(abs(value_eur)) as gross_eur,
       sum(value_eur) as net_eur
from positions
group by desk
order by net_eur desc
