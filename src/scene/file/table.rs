//! Reads a TOML table key by key, through the parsers that the flags use, and names the line of any mistake.

use std::cell::RefCell;
use std::ops::Range;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail, ensure};
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::saved_maps;
use crate::options::{Choice, Options, choose};
use crate::scene::MissingFile;

pub(super) type Value<'a> = &'a Spanned<DeValue<'a>>;

/// A scene file's text and place.
#[derive(Clone, Copy)]
pub(super) struct Document<'a> {
    pub path: &'a Path,
    /// Where `path` leads if it is a symbolic link, and otherwise the same.
    pub target: &'a Path,
    pub text: &'a str,
    /// The pictures that it names and that do not exist.
    pub missing: &'a RefCell<Vec<MissingFile>>,
}

impl Document<'_> {
    /// As in `scene.toml, line 3`.
    pub fn place(&self, span: Range<usize>) -> String {
        format!("{}, line {}", self.path.display(), 1 + self.lines_before(span.start))
    }

    pub fn lines_before(&self, offset: usize) -> usize {
        self.text.bytes().take(offset).filter(|&byte| byte == b'\n').count()
    }

    /// A file that the scene names, and cannot do without.
    pub fn file(&self, value: Value) -> Result<PathBuf> {
        let path = self.locate(value)?;
        ensure!(is_there(&path), no_such_file(&path));
        Ok(path)
    }

    /// A picture or a material's folder. One that does not exist is only noted, since the heights do not need it.
    pub fn picture(&self, value: Value) -> Result<PathBuf> {
        let path = self.locate(value)?;
        if !is_there(&path) {
            let message = format!("{}: {}", self.place(value.span()), no_such_file(&path));
            self.missing.borrow_mut().push(MissingFile { path: path.clone(), message });
        }
        Ok(path)
    }

    /// A path is relative to the scene, with either kind of slash. For a scene that is opened through a link, it is
    /// relative to the real file or, if nothing is there, to the link.
    fn locate(&self, value: Value) -> Result<PathBuf> {
        let name = value.get_ref().as_str().filter(|name| !name.is_empty()).context("expected a path in quotes")?;
        // In "maps\terrain.png", TOML sees a tab.
        let name = if name.contains(char::is_control) { self.text[value.span()].trim_matches('"') } else { name };
        let paths = [self.target, self.path].map(|scene| scene.with_file_name("").join(name.replace('\\', "/")));
        let find = |path: &PathBuf| match saved_maps::hash_in(path) {
            Some(_) => saved_maps::find(path, self.target),
            None => path.exists().then(|| path.clone()),
        };
        Ok(paths.iter().find_map(find).unwrap_or(paths[0].clone()))
    }
}

/// Another program's save may move a map to `old` at any moment, even just after it was found.
fn is_there(path: &Path) -> bool {
    path.exists() || saved_maps::bring_back(path)
}

fn no_such_file(path: &Path) -> String {
    format!("there is no {}; paths are relative to the scene", path.display())
}

/// A table that remembers which keys were asked for, so that any other can be reported.
pub(super) struct Table<'a> {
    pub document: Document<'a>,
    name: &'static str,
    entries: Option<&'a DeTable<'a>>,
    span: Range<usize>,
    known: Vec<String>,
}

impl<'a> Table<'a> {
    pub fn root(document: Document<'a>, entries: &'a DeTable<'a>) -> Self {
        Self { document, name: "", entries: Some(entries), span: 0..0, known: Vec::new() }
    }

    /// `cell-size` may be spelt `cell_size` too.
    pub fn value(&mut self, key: &str) -> Option<Value<'a>> {
        self.known.push(key.to_owned());
        self.entries?.iter().find(|(name, _)| name.get_ref().replace('_', "-") == key).map(|(_, value)| value)
    }

    /// Reads a value, and puts its line and key before any error.
    pub fn read<T>(&mut self, key: &str, read: impl FnOnce(Value<'a>) -> Result<T>) -> Result<Option<T>> {
        let document = self.document;
        self.value(key)
            .map(|value| read(value).with_context(|| format!("{}: {key}", document.place(value.span()))))
            .transpose()
    }

    /// Reads a value as the flag of the same name would be read. An array stands for a list with commas.
    pub fn parse<T>(&mut self, key: &str, parse: impl FnOnce(&str) -> Result<T>) -> Result<Option<T>> {
        self.read(key, |value| parse(&flag_text(value)?))
    }

    /// Reads every option that a struct declares.
    pub fn options<T: Options>(&mut self) -> Result<T> {
        let mut options = T::default();
        for name in T::NAMES {
            self.parse(&name.replace('_', "-"), |text| options.parse(name, text))?;
        }
        Ok(options)
    }

    pub fn choices<T: Choice>(&mut self, key: &str) -> Result<Vec<T>> {
        Ok(self.parse(key, |text| text.split_terminator(',').map(choose).collect())?.unwrap_or_default())
    }

    pub fn file(&mut self, key: &str) -> Result<Option<PathBuf>> {
        let document = self.document;
        self.read(key, |value| document.file(value))
    }

    pub fn picture(&mut self, key: &str) -> Result<Option<PathBuf>> {
        let document = self.document;
        self.read(key, |value| document.picture(value))
    }

    /// Reads a table inside this one. A missing one reads as empty.
    pub fn table<T>(&mut self, key: &'static str, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let value = self.value(key);
        self.child(key, value, read)
    }

    /// Reads each of `[[key]]`.
    pub fn tables<T>(&mut self, key: &'static str, mut read: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        self.value(key).map_or(&[][..], items).iter().map(|value| self.child(key, Some(value), &mut read)).collect()
    }

    pub fn exists(&self) -> bool {
        self.entries.is_some()
    }

    /// Fails if more than one of `keys` is given.
    pub fn at_most_one(&mut self, keys: &[&'static str]) -> Result<()> {
        let mut given: Vec<_> = keys.iter().filter_map(|key| Some((self.value(key)?.span(), key))).collect();
        given.sort_by_key(|(span, _)| span.start);
        match &given[..] {
            [(_, first), (span, second), ..] => {
                bail!("{}: {second} cannot go with {first}; keep one", self.document.place(span.clone()))
            }
            _ => Ok(()),
        }
    }

    /// An error about the table as a whole.
    pub fn error(&self, message: &str) -> anyhow::Error {
        anyhow!("{}: {message}", self.document.place(self.span.clone()))
    }

    /// Fails on the first key that was never asked for.
    pub fn finish(&self) -> Result<()> {
        let mut keys: Vec<_> = self.entries.into_iter().flat_map(|entries| entries.keys()).collect();
        keys.sort_by_key(|key| key.span().start);
        let mut seen = Vec::new();
        for key in keys {
            let (name, place) = (key.get_ref().replace('_', "-"), || self.document.place(key.span()));
            ensure!(!seen.contains(&name), "{}: {name} is given twice", place());
            if !self.known.contains(&name) {
                bail!("{}: there is no key {:?} {}", place(), key.get_ref(), self.advice(&name.to_lowercase()));
            }
            seen.push(name);
        }
        Ok(())
    }

    fn advice(&self, unknown: &str) -> String {
        let here = if self.name.is_empty() { "at the top".into() } else { format!("in [{}]", self.name) };
        if let Some(home) = super::home_of(unknown).filter(|home| !home.ends_with(self.name) || self.name.is_empty()) {
            return format!("{here}; it belongs in [{home}]");
        }
        let nearest = self
            .known
            .iter()
            .max_by(|a, b| strsim::jaro_winkler(unknown, a).total_cmp(&strsim::jaro_winkler(unknown, b)));
        format!("{here}; the nearest is {:?}", nearest.map_or("", String::as_str))
    }

    fn child<T>(
        &self,
        name: &'static str,
        value: Option<Value<'a>>,
        read: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        let span = value.map_or(0..0, |value| value.span());
        let not_table = || format!("{}: {name} must be a table, as in [{name}]", self.document.place(span.clone()));
        let entries = value.map(|value| value.get_ref().as_table().with_context(not_table)).transpose()?;
        let mut child = Self { document: self.document, name, entries, span, known: Vec::new() };
        let result = read(&mut child)?;
        child.finish().map(|()| result)
    }
}

/// An array's items, or the value alone.
pub(super) fn items<'a>(value: Value<'a>) -> &'a [Spanned<DeValue<'a>>] {
    value.get_ref().as_array().map_or(std::slice::from_ref(value), |array| array)
}

pub(super) fn flag_text(value: Value) -> Result<String> {
    Ok(match value.get_ref() {
        DeValue::String(text) => text.to_string(),
        DeValue::Integer(integer) => i64::from_str_radix(integer.as_str(), integer.radix())?.to_string(),
        DeValue::Boolean(is_on) => is_on.to_string(),
        DeValue::Float(float) => float.as_str().to_owned(),
        DeValue::Array(items) if !items.iter().any(|item| item.get_ref().is_array()) => {
            items.iter().map(flag_text).collect::<Result<Vec<_>>>()?.join(",")
        }
        other => bail!("expected a number, a name or a list of numbers, not this {}", other.type_str()),
    })
}
