setup: |
  CREATE TABLE public.orders (a int PRIMARY KEY, note text);
  CREATE TABLE public.bound (a int);
  CREATE TABLE public.landed (a int);
  GRANT SELECT ON public.orders, public.bound, public.landed TO PUBLIC;
  ALTER TABLE public.orders OWNER TO schemareg_writer;
  ALTER TABLE public.bound OWNER TO schemareg_writer;
  SELECT bind_table('public.bound');

reader:
  functions:
    check_tables: ""
    deserialize_row: "NULL::public.landed, '\\x000000000302'"
    serialize_row: "'rec', ROW(1)::public.landed"
    sync_table: "'rec', 'public.landed'"
    table_ddl: "'rec', 'public.orders'"
    table_schema: "'public.orders'"
    try_deserialize: "'\\x000000000102'"
  routes: |
    GET /schemareg/v1/subjects/rec/versions/1/ddl/fresh
    GET /schemareg/v1/tables
    GET /schemareg/v1/tables/findings
    GET /schemareg/v1/tables/bound/findings
    GET /schemareg/v1/tables/orders/schema

writer:
  functions:
    bind_table: "'public.orders'"
    unbind_table: "'public.bound'"
  routes: |
    PUT /schemareg/v1/tables/orders/binding {}
    DELETE /schemareg/v1/tables/bound/binding
