//! What must hold of every page.

use std::fs;

use crate::pages::{self, Block, Page};
use crate::root;

fn assert_none(faults: impl Iterator<Item = String>) {
    let faults: Vec<String> = faults.collect();
    assert!(faults.is_empty(), "\n{}", faults.join("\n"));
}

#[test]
fn no_example_escapes_the_tests() {
    let escapes = |block: &Block| match block.language.as_str() {
        "rust" | "sh" => false,
        "toml" | "c" => block.file().is_none(),
        "text" => block.text.lines().any(|line| {
            ["use ", "let ", "[[kernel]]", "[domain]"].iter().any(|start| line.starts_with(start))
        }),
        _ => true,
    };
    let blocks = pages::read(root()).into_iter().flat_map(|page| page.blocks);
    assert_none(blocks.filter(escapes).map(|block| format!("{} is not tested", block.place)));
}

/// The targets of a page's links, but for those to the web.
fn links(page: &Page) -> impl Iterator<Item = &str> {
    let targets = page.prose.iter().flat_map(|line| line.split("](").skip(1));
    targets.filter_map(|rest| rest.split(')').next()).filter(|link| !link.contains("://"))
}

/// A heading's anchor, as GitHub makes it.
fn anchor(line: &str) -> Option<String> {
    let title = line.strip_prefix('#')?.trim_start_matches('#').trim().to_lowercase();
    let kept = title.chars().filter(|&c| c.is_alphanumeric() || " -_".contains(c));
    Some(kept.map(|c| if c == ' ' { '-' } else { c }).collect())
}

#[test]
fn links_lead_somewhere() {
    let pages = pages::read(root());
    let leads = |page: &Page, link: &str| {
        let (file, heading) = link.split_once('#').unwrap_or((link, ""));
        let path = if file.is_empty() { page.path.clone() } else { page.path.with_file_name(file) };
        let has_heading =
            |text: String| text.lines().filter_map(anchor).any(|anchor| anchor == heading);
        path.exists() && (heading.is_empty() || fs::read_to_string(path).is_ok_and(has_heading))
    };
    assert_none(pages.iter().flat_map(|page| {
        let broken = links(page).filter(move |link| !leads(page, link));
        broken.map(|link| format!("{}: {link}", page.name()))
    }));
}

#[test]
fn the_readme_lists_every_page() {
    let (readme, others): (Vec<Page>, Vec<Page>) =
        pages::read(root()).into_iter().partition(|page| page.name() == "readme");
    let listed = |page: &Page| links(&readme[0]).any(|link| page.path.ends_with(link));
    assert_none(others.iter().filter(|page| !listed(page)).map(Page::name));
}
