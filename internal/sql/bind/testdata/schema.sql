create table t (a int, b bigint, c text);
create table u (a smallint, b numeric(10,2), d varchar(5));
create table v (i int not null, r real, f double precision, n numeric, ch char(3), vc varchar(5), ok boolean, day date, at timestamp, span interval);
create table "Mixed" ("Id" int);
