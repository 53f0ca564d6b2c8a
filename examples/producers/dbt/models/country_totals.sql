select c.country, sum(p.amount) as total
from {{ ref('settled_payments') }} as p
join {{ ref('customers') }} as c on c.id = p.customer_id
group by c.country
