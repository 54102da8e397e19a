//! For a terminal.

use crate::bench::report::{Kind, Report};

impl Report {
    /// A table and a verdict for each case.
    pub fn to_text(&self) -> String {
        let mut lines = vec![format!("{} ({}), {}", self.device, self.device_type, self.driver)];
        if self.kind == Kind::Paths {
            let is_swept =
                |key: &&str| self.cases.iter().any(|case| case.name.as_ref().is_some_and(|name| name.starts_with(key)));
            let shown =
                ["samples", "size", "shading", "pixel-error", "patch-size", "vertex-memory", "camera"].into_iter();
            lines.push(
                shown
                    .filter(|key| !is_swept(key))
                    .map(|key| format!("{key} {}", self.setting(key)))
                    .collect::<Vec<_>>()
                    .join(", "),
            );
        }
        for case in &self.cases {
            lines.extend([String::new(), self.case_title(case), columns(&self.table(case))]);
            lines.extend(case.verdict.iter().cloned());
        }
        lines.push(String::new());
        lines.extend(self.warnings.iter().map(|warning| format!("Warning: {warning}")));
        lines.join("\n")
    }
}

/// The first column lies to the left, and the rest to the right. A row may be short.
pub fn columns(rows: &[Vec<String>]) -> String {
    let width = |column: usize| {
        rows.iter().filter_map(|row| row.get(column)).map(|cell| cell.chars().count()).max().unwrap_or(0)
    };
    let cell = |(column, text): (usize, &String)| {
        if column == 0 { format!("{text:<0$}", width(0)) } else { format!("  {text:>0$}", width(column)) }
    };
    rows.iter().map(|row| row.iter().enumerate().map(cell).collect::<String>().trim_end().to_owned() + "\n").collect()
}
