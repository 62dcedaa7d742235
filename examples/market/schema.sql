CREATE TABLE seller (id integer PRIMARY KEY, tier text NOT NULL);
CREATE TABLE sale (id integer PRIMARY KEY, seller_id integer NOT NULL REFERENCES seller, item text NOT NULL);
CREATE TABLE refund (sale_id integer PRIMARY KEY REFERENCES sale, reason text NOT NULL);
