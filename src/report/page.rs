use std::path::Path;

use plotters::style::RGBColor;

use super::chart::Mark;
use super::{Chart, Table, svg};
use crate::console::FileKind;

/// An HTML page that needs no other file, no network and no script. All text is escaped.
pub struct Page {
    title: String,
    body: String,
}

impl Page {
    pub fn new(title: &str) -> Self {
        Self { title: escape(title), body: String::new() }
    }

    /// The page's conclusion, set apart.
    pub fn lead(&mut self, text: &str) -> &mut Self {
        self.push(format!("<p class=\"lead\">{}</p>", escape(text)))
    }

    pub fn warning(&mut self, text: &str) -> &mut Self {
        self.push(format!("<p class=\"warning\">{}</p>", escape(text)))
    }

    pub fn heading(&mut self, text: &str) -> &mut Self {
        self.push(format!("<h2>{}</h2>", escape(text)))
    }

    pub fn paragraph(&mut self, text: &str) -> &mut Self {
        self.push(format!("<p>{}</p>", escape(text)))
    }

    /// Labelled lines, such as the figures of a verdict.
    pub fn facts(&mut self, facts: &[(&str, String)]) -> &mut Self {
        let fact = |(label, text): &(&str, String)| {
            format!("<dt>{}</dt><dd>{}</dd>", escape(label), escape(text))
        };
        self.push(format!("<dl>{}</dl>", facts.iter().map(fact).collect::<String>()))
    }

    pub fn table(&mut self, table: &Table) -> &mut Self {
        let class = |column| if table.is_numeric(column) { " class=\"number\"" } else { "" };
        let classes: Vec<&str> = (0..table.header.len()).map(class).collect();
        let row = |tag: &str, cells: &[String]| {
            let cell =
                |(text, class): (&String, _)| format!("<{tag}{class}>{}</{tag}>", escape(text));
            format!("<tr>{}</tr>\n", cells.iter().zip(&classes).map(cell).collect::<String>())
        };
        let header = row("th", &table.header);
        let rows: String = table.rows.iter().map(|cells| row("td", cells)).collect();
        self.push(format!("<div class=\"scroll\"><table>\n{header}{rows}</table></div>"))
    }

    pub fn chart(&mut self, chart: &Chart) -> &mut Self {
        let named = chart.series.iter().filter(|series| !series.name.is_empty());
        let keys = named.map(|series| {
            let RGBColor(red, green, blue) = svg::colour(series);
            let class = match series.mark {
                Mark::Line => "line",
                Mark::Dashed => "dashed",
                Mark::Scatter => "scatter",
                Mark::Bars => "bars",
            };
            let (style, name) = (format!("color:rgb({red},{green},{blue})"), escape(&series.name));
            format!("<span><i class=\"{class}\" style=\"{style}\"></i>{name}</span>")
        });
        let legend = format!("<div class=\"legend\">{}</div>", keys.collect::<String>());
        self.figure(&chart.title, &(svg::chart(chart) + &legend))
    }

    /// A bar chart of named amounts, each with its share of their total.
    pub fn shares(&mut self, title: &str, amounts: &[(String, f64)]) -> &mut Self {
        self.figure(title, &svg::shares(amounts))
    }

    /// Replaces the file at `path` with the page, unless it holds something else.
    pub fn write(&self, path: &Path) -> anyhow::Result<()> {
        FileKind::Page.check(path)?;
        let Self { title, body } = self;
        let (style, version) = (include_str!("page.css"), env!("CARGO_PKG_VERSION"));
        let html = format!(
            "<!doctype html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n\
             <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n\
             <title>{title}</title>\n<style>\n{style}</style>\n</head>\n<body>\n<h1>{title}</h1>\n\
             {body}<footer>Plyometer {version}</footer>\n</body>\n</html>\n"
        );
        Ok(plyometer_files::write_atomically(path, html.as_bytes())?)
    }

    fn figure(&mut self, title: &str, content: &str) -> &mut Self {
        self.push(format!("<figure><figcaption>{}</figcaption>\n{content}</figure>", escape(title)))
    }

    fn push(&mut self, html: String) -> &mut Self {
        self.body += &(html + "\n");
        self
    }
}

fn escape(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}
