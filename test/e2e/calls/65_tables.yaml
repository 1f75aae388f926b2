setup: |
  CREATE TABLE public.orders (id bigint PRIMARY KEY, note text);
  GRANT SELECT ON public.orders TO PUBLIC;

reader:
  functions:
    table_schema: "'public.orders'"
