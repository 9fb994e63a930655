-- A tour of Tenon's joins, on three data nodes. Every statement is run as you see it.
-- A table's rows are spread over the nodes by the hash of a column, or copied to all of them.
create table orders distribute by hash(order_id) as
    select g as order_id, g % 50 as product_id, g % 4 as warehouse_id, 1 + g % 7 as quantity
    from generate_series(1, 100000) g;
create table invoices distribute by hash(order_id) as
    select g as order_id, g % 10 <> 0 as paid from generate_series(1, 100000) g;
create table parcels distribute by hash(parcel_id) as
    select g as parcel_id, 100001 - g as order_id, g % 30 as kilograms from generate_series(1, 90000) g;
create table products distribute by hash(product_id) as
    select g as product_id, 5 + g % 20 as price from generate_series(0, 49) g;
create table warehouses (warehouse_id int, site text) distribute by replication;
insert into warehouses values (0, 'Harbour'), (1, 'Old Mill'), (2, 'Rail Yard'), (3, 'Airfield'), (4, 'Quarry');

-- 1. Co-located. Orders and invoices are both hashed on order_id, so rows that match are already on one node.
-- Nothing moves but the result.
explain select * from orders o join invoices i on i.order_id = o.order_id;

select count(*) as unpaid from orders o join invoices i on i.order_id = o.order_id where not i.paid;

-- 2. Redistributed. Parcels are hashed on parcel_id, which is not the join's key.
-- A REDISTRIBUTE stream sends each parcel to the node that holds its order.
explain select * from orders o left join parcels p on p.order_id = o.order_id;

select count(*) as orders, count(p.parcel_id) as shipped from orders o left join parcels p on p.order_id = o.order_id;

-- 3. Broadcast. Orders are not hashed on product_id, but there are only 50 products.
-- Copying those to every node costs less than moving the orders.
explain select * from orders o join products p on p.product_id = o.product_id;

select sum(o.quantity * p.price) as revenue from orders o join products p on p.product_id = o.product_id;

-- 4. Replicated. Every node has all the warehouses, so joining them needs no stream, whatever the key.
explain select * from orders o join warehouses w on w.warehouse_id = o.warehouse_id;

-- With the replica on the preserved side of an outer join, each node answers for its own share of it.
-- That is why Quarry, which has no orders, comes back once and not three times.
select w.site, count(o.order_id) as orders
from warehouses w left join orders o on o.warehouse_id = w.warehouse_id group by w.site order by w.site;

-- 5. Skew. A join is as slow as its fullest node. Hashed on order_id, the orders lie evenly:
select * from table_skewness('orders');

-- Hashed on warehouse_id, which has only four values, they would not:
select * from table_skewness('orders', 'warehouse_id');

-- The layout changes how fast a join runs, never what it returns. To try your own files:
--   tenon --nodes 3 a.csv b.parquet -c "explain select * from a join b using (id)"
