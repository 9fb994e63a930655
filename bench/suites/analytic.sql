-- The query around the join: windows, set operations, grouping, subqueries, recursion and functions, over 4M rows.

-- table: event
select i::int id, (hash(i, 1) % 200000)::int account, (hash(i, 2) % 50)::int shop, (hash(i, 3) % 1000)::int item,
       ((hash(i, 4) % 100000) / 100.0)::decimal(9, 2) amount, (hash(i, 5) % 1000000) / 7.0::double score,
       timestamp '2024-01-01' + to_seconds((hash(i, 6) % 31536000)::bigint) as happened,
       'user' || (hash(i, 1) % 200000) || '@host' || (hash(i, 7) % 97) || '.example' as email
from range(4000000) t(i);

-- table: account
select i::int id, case when i > 0 then (hash(i, 8) % i)::int end parent, (hash(i, 9) % 1000)::int quota,
       md5(i::text)[1:6 + i % 7] as name, 'a' || i % 7 || ',b' || i % 11 || ',c' || i % 13 || ',d' || i % 101 as tags
from range(200000) t(i);

-- query: row-number
select sum(n), max(n) from (select row_number() over (partition by account order by happened, id) n from event) w;

-- query: top-of-each
select count(*), sum(amount) from (select amount, rank() over (partition by shop order by score desc) n from event) w where n <= 10;

-- query: running-sum
select max(s), sum(s) from (select sum(amount) over (partition by shop order by id) s from event) w;

-- query: moving-max
select sum(m) from (select max(item) over (order by id rows between 100 preceding and current row) m from event) w;

-- query: range-frame
select sum(n) from (select count(*) over (partition by shop order by happened range interval '1 hour' preceding) n from event) w;

-- query: partition-total
select count(*) from (select score, avg(score) over (partition by account) a from event) w where score > 1.5 * a;

-- query: lag
select sum(amount - before) from (select amount, lag(amount) over (partition by account order by id) as before from event) w;

-- query: distinct-on
select sum(item) from (select distinct on (account) item from event order by account, id desc) d;

-- query: union
select count(*) from (select account, shop from event union select id, quota from account) u;

-- query: except-all
select count(*) from (select account from event where shop < 30 except all select account from event where shop >= 30) e;

-- query: intersect
select count(*) from (select email from event where shop < 10 intersect select email from event where shop >= 40) e;

-- query: cube
select count(*), sum(s) from (select sum(amount) s from event group by cube (shop, item, extract(month from happened))) c;

-- query: count-distinct
select shop, count(distinct account), count(distinct item) from event group by shop;

-- query: statistics
select shop, stddev(score), corr(score, item), var_pop(item) from event group by shop;

-- query: median
select shop, percentile_cont(0.5) within group (order by score) from event group by shop;

-- query: string-agg
select sum(length(s)) from (select string_agg(email, ',' order by id) s from event group by account) a;

-- query: correlated-range
select sum((select count(*) from event e where e.account = a.id and e.item < a.quota)) from account a;

-- query: correlated-offset
select sum((select item from event e where e.account = a.id order by id limit 1 offset 2)) from account a;

-- query: greater-than-all
select count(*) from account a where quota > all (select item from event e where e.account = a.id);

-- query: tree
with recursive tree(id, depth) as (
  select 0, 0 union all select a.id, depth + 1 from tree t join account a on a.parent = t.id)
select count(*), max(depth) from tree;

-- query: reachable
with recursive reach(account) as (
  select 1 union select (e.id % 200000) from reach r join event e on e.account = r.account)
select count(*) from reach;

-- query: regex
select count(*), sum(length(regexp_replace(email, '[0-9]+@', '@'))) from event where email ~ '.*7@host[1-4]+\.example';

-- query: dates
select date_trunc('week', happened), count(*), max(extract(hour from happened)) from event group by 1;

-- query: levenshtein
select count(*) from account a join account b on levenshtein(a.name, b.name) <= 3 where a.id < 1000 and b.id < 3000;

-- query: split
select count(*), count(distinct tag) from account, string_to_table(tags, ',') tag;
-- duckdb:
select count(*), count(distinct tag) from (select unnest(string_split(tags, ',')) tag from account);
