//! Which loaders were asked for a class. The delegating is Java, but each loader shows itself when
//! it calls `findLoadedClass`.

use super::cause;
use crate::prelude::*;

/// Requests that Java started and that defined nothing are never closed, so only so many are kept.
const KEPT: usize = 64;

pub(super) struct Request {
    name: Name,
    /// Each with its description, as it may be gone before the request is.
    pub asked: Vec<(Loader, String)>,
    pub cause: String,
    /// Whether the machine is waiting for the answer.
    is_open: bool,
}

impl Request {
    pub(super) fn route(&self) -> String {
        self.asked.iter().map(|(_, description)| &**description).collect::<Vec<_>>().join(", ")
    }
}

/// Returns whether this began a request.
fn add(thread: &Thread, loader: Loader, name: &[u8], is_open: bool) -> bool {
    let known = take(thread, name);
    let cause = known
        .as_ref()
        .filter(|it| it.is_open)
        .map_or_else(|| cause::of(thread, name), |it| it.cause.clone());
    let is_over = |it: &Request| {
        it.cause != cause
            || it.asked.last().is_some_and(|last| last.0.is_boot() && !loader.is_boot())
    };
    let known = known.filter(|it| it.is_open || !is_open && !is_over(it));
    let is_new = known.is_none();
    let mut request =
        known.unwrap_or_else(|| Request { name: name.into(), asked: Vec::new(), cause, is_open });
    if request.asked.iter().all(|it| it.0 != loader) {
        request.asked.push((loader, loader.to_string()));
    }
    let requests = &mut thread.observed.borrow_mut().requests;
    if let Some(oldest) =
        requests.iter().position(|it| !it.is_open).filter(|_| requests.len() >= KEPT)
    {
        requests.remove(oldest);
    }
    requests.push(request);
    is_new
}

pub(super) fn note(thread: &Thread, loader: Loader, name: &[u8]) {
    add(thread, loader, name, false);
}

/// Returns whether the caller must close the request, by taking it.
pub(super) fn open(thread: &Thread, loader: Loader, name: &[u8]) -> bool {
    add(thread, loader, name, true)
}

pub(super) fn take(thread: &Thread, name: &[u8]) -> Option<Request> {
    let requests = &mut thread.observed.borrow_mut().requests;
    requests.iter().position(|it| *it.name == *name).map(|place| requests.remove(place))
}
