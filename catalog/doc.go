// Package catalog reads what is known of a distributed database: its sites and network, its tables, how they are
// cut into fragments and where those are kept, and their statistics.
//
// [Load] reads a YAML file, or a SQL schema alone, and reports every mistake at once as a [diag.List]. The result
// is the schema that queries are bound to. It is built in stages, each of which needs the one before:
//
//  1. Sites and the network.
//  2. Tables and views, from DDL and from the YAML.
//  3. Fragments, with their sites and indexes. Those that follow another fragment get facts that tie them to it.
//  4. Slices: the sets of fragments from which a table is put together again. A layout that cannot give the table
//     back is refused. [Catalog.Check] looks further, for values that no fragment would take.
//  5. Statistics: as stated, else gathered from the data, else derived between a table and its fragments.
//
// [Inspect] gives all findings and a verdict on each fragmentation, even of a catalog that Load refuses.
//
// [LoadLayout] leaves out the last stage, and [LoadOnDemand] puts it off. [Catalog.ReadRows] streams a table's data
// file, and says which fragments each row belongs to. Package fill puts those rows at the sites, and package discover
// writes a catalog's files.
//
// docs/catalog.md is the reference for the files.
package catalog
