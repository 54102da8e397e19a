//! One line of a trace, with the lines under it.

use std::fmt::{self, Display};

use ash::vk::Handle;
use glam::UVec2;

use super::Tracer;

#[derive(Clone, Debug, PartialEq)]
pub(in crate::gpu) struct Event {
    pub(super) call: &'static str,
    /// Events fold into one only if these are equal.
    pub(super) words: Vec<String>,
    pub(super) numbers: Vec<Number>,
    pub(in crate::gpu) inner: Vec<Self>,
}

/// A value or, once events are folded, what it was in all of them.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Number {
    pub key: &'static str,
    pub least: u64,
    pub most: u64,
    pub sum: u64,
}

const BYTES: &str = "bytes";

impl Number {
    pub fn new(key: &'static str, value: u64) -> Self {
        Self { key, least: value, most: value, sum: value }
    }
}

impl Event {
    pub(in crate::gpu) fn new(tracer: &Tracer, call: &'static str, describe: impl FnOnce(Line) -> Line) -> Self {
        describe(Line { tracer, event: Self { call, words: Vec::new(), numbers: Vec::new(), inner: Vec::new() } }).event
    }

    pub(super) fn write(&self, to: &mut fmt::Formatter, depth: usize) -> fmt::Result {
        write!(to, "{:indent$}{}", "", self.call, indent = 2 * depth)?;
        self.words.iter().try_for_each(|word| write!(to, " {word}"))?;
        for &Number { key, least, most, sum } in &self.numbers {
            write!(to, " {key}={least}")?;
            if most > least {
                write!(to, "..{most}")?;
            }
            if key == BYTES && sum > most {
                write!(to, " ({sum} in all)")?;
            }
        }
        writeln!(to)?;
        self.inner.iter().try_for_each(|event| event.write(to, depth + 1))
    }
}

/// An event that is being described.
pub(in crate::gpu) struct Line<'a> {
    tracer: &'a Tracer,
    event: Event,
}

impl Line<'_> {
    pub fn word(mut self, word: impl Display) -> Self {
        self.event.words.push(word.to_string());
        self
    }

    pub fn quoted(self, name: &str) -> Self {
        self.word(format_args!("\"{name}\""))
    }

    /// An object, by its debug name.
    pub fn object(self, handle: impl Handle) -> Self {
        let name = self.tracer.name_of(handle);
        self.quoted(&name)
    }

    /// The source and the target of a copy.
    pub fn between(self, from: impl Handle, to: impl Handle) -> Self {
        self.object(from).word("->").object(to)
    }

    pub fn number(mut self, key: &'static str, value: impl Into<u64>) -> Self {
        self.event.numbers.push(Number::new(key, value.into()));
        self
    }

    pub fn size(self, size: UVec2) -> Self {
        self.number("width", size.x).number("height", size.y)
    }

    pub fn bytes(self, bytes: u64) -> Self {
        self.number(BYTES, bytes)
    }

    /// So many elements of a type, which is named without its module.
    pub fn elements<T>(self, count: usize) -> Self {
        let name = std::any::type_name::<T>();
        let name = name.rsplit_once("::").filter(|_| !name.ends_with([']', '>'])).map_or(name, |(_, last)| last);
        self.word(name).number("count", count as u64).bytes(count.saturating_mul(size_of::<T>()) as u64)
    }

    pub fn containing(mut self, inner: Vec<Event>) -> Self {
        self.event.inner = inner;
        self
    }
}
