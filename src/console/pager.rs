//! Keeping a page's size bounded, however many clients, problems or groups there are.

use minijinja::{Value, context};
use url::form_urlencoded;

use super::query::address;
use super::render::View;

/// Turns all the lists of one page together.
pub struct Pager<'a> {
    path: &'a str,
    /// Every parameter of the address but the page's number.
    others: Vec<(String, String)>,
    /// The first is 0.
    number: usize,
    has_next: bool,
}

impl<'a> Pager<'a> {
    pub fn new(view: &'a View) -> Self {
        let (path, query) = view.here.split_once('?').unwrap_or((&view.here, ""));
        let pairs = form_urlencoded::parse(query.as_bytes()).into_owned();
        let (own, others): (Vec<_>, _) = pairs.partition(|(name, _)| name == "page");
        let number: Option<u16> = own.first().and_then(|(_, number)| number.parse().ok());
        Self {
            path,
            others,
            number: number.unwrap_or(0).into(),
            has_next: false,
        }
    }

    /// This page's share of a list.
    pub fn share<'l, T>(&mut self, list: &'l [T], size: usize) -> &'l [T] {
        self.has_next |= list.len() > (self.number + 1) * size;
        list.chunks(size).nth(self.number).unwrap_or_default()
    }

    pub fn links(&self) -> Value {
        let link = |number: usize| {
            let others = self
                .others
                .iter()
                .map(|(name, value)| (name.as_str(), value.clone()));
            address(
                self.path,
                others.chain([("page", number.to_string())]).collect(),
            )
        };
        context! {
            previous => self.number.checked_sub(1).map(link),
            next => self.has_next.then(|| link(self.number + 1)),
        }
    }
}
