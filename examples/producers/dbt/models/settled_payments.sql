{{ config(materialized='view') }}

select id as payment_id, customer_id, cents / 100 as amount
from {{ ref('payments') }}
where status = 'settled'
