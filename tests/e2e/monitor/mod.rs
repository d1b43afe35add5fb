//! Problems, alerts and the history.

mod advice;
mod alerts;
mod defaults;
mod history;
mod late_leads;
mod one_list;
mod outcomes;
mod probe;
mod problems;
mod review;
