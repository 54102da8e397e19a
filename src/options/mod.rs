//! Options that are declared once. One line gives an option its flag, its key in a scene file, its writer and its merge.

pub mod settings;
pub mod values;

use anyhow::{Context, Result};

use settings::Settings;

/// A struct that [`options!`] has declared.
pub(crate) trait Options: Default {
    /// The names of its fields. A flag or a key has `-` in place of `_`.
    const NAMES: &[&str];

    /// Sets the option of this name from text.
    fn parse(&mut self, name: &str, text: &str) -> Result<()>;

    /// The options that are set.
    fn settings(&self) -> Settings;

    /// Takes from `others` each option that is not set here.
    fn with_gaps_from(self, others: &Self) -> Self;
}

/// Declares a struct of options under a heading in `--help`. Each reads `name: Type = "VALUE_NAME" [clap], parser;`, and
/// its doc comment is its help. A [`choice!`] needs no parser, and keys that are no flags need no heading or value name.
/// Fields after `others` are left as they are written.
macro_rules! options {
    (
        $(#[$doc:meta])* pub struct $name:ident $(under $heading:literal)? {
            $($(#[$help:meta])* $field:ident: $type:ty $(= $value_name:literal $([$($clap:tt)*])?)? $(, $parser:expr)?;)*
        }
        $(others { $($others:tt)* })?
    ) => {
        $(#[$doc])*
        #[derive(Clone, Debug, Default)]
        #[cfg_attr(feature = "cli", derive(clap::Args) $(, command(next_help_heading = $heading))?)]
        pub struct $name {
            $(
                $(#[$help])*
                #[cfg_attr(feature = "cli", arg(
                    long, ignore_case = true, $(value_parser = $parser, allow_hyphen_values = true,)?
                    $(value_name = $value_name, $($($clap)*)?)?
                ))]
                pub $field: Option<$type>,
            )*
            $($($others)*)?
        }

        impl $crate::options::Options for $name {
            const NAMES: &[&str] = &[$(stringify!($field)),*];

            fn parse(&mut self, name: &str, text: &str) -> anyhow::Result<()> {
                $(if name == stringify!($field) {
                    self.$field = Some($crate::options::options!(@parser $($parser)?)(text)?);
                })*
                Ok(())
            }

            fn settings(&self) -> $crate::options::settings::Settings {
                use $crate::options::settings::{Settings, ToToml};
                Settings::default()$(.some(stringify!($field), self.$field.as_ref().map(ToToml::to_toml)))*
            }

            fn with_gaps_from(mut self, others: &Self) -> Self {
                $(self.$field = self.$field.or_else(|| Clone::clone(&others.$field));)*
                self
            }
        }
    };
    (@parser $parser:expr) => { $parser };
    (@parser) => { $crate::options::choose };
}
pub(crate) use options;

/// A type with a few values that users choose by name.
pub(crate) trait Choice: Copy + 'static {
    const ALL: &[Self];

    fn name(self) -> &'static str;
}

impl Choice for bool {
    const ALL: &[Self] = &[true, false];

    fn name(self) -> &'static str {
        if self { "true" } else { "false" }
    }
}

/// Declares an enum as a [`Choice`]. Its variants' names in kebab case are what users type, and their docs are the help.
macro_rules! choice {
    ($(#[$attribute:meta])* pub enum $name:ident { $($variants:tt)* }) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, strum::VariantArray, strum::IntoStaticStr)]
        #[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
        #[strum(serialize_all = "kebab-case")]
        $(#[$attribute])*
        pub enum $name { $($variants)* }

        impl $crate::options::Choice for $name {
            const ALL: &[Self] = <Self as strum::VariantArray>::VARIANTS;

            fn name(self) -> &'static str {
                self.into()
            }
        }

        impl $crate::options::settings::ToToml for $name {
            fn to_toml(&self) -> toml::Value {
                <&str>::from(self).into()
            }
        }
    };
}
pub(crate) use choice;

/// The value with this name, in any case.
pub(crate) fn choose<T: Choice>(name: &str) -> Result<T> {
    let names = || Vec::from_iter(T::ALL.iter().map(|value| value.name())).join(", ");
    let found = T::ALL.iter().find(|value| value.name().eq_ignore_ascii_case(name.trim()));
    found.copied().with_context(|| format!("expected one of: {}", names()))
}
