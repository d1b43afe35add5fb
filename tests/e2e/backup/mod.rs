//! Where copies go.

mod buckets;
