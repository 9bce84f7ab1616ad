//! The manual's links lead somewhere, and the README leads to every page.

use std::{
    fs,
    path::{Path, PathBuf},
};

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

use crate::common::repository_path;

fn docs() -> Vec<PathBuf> {
    let paths = fs::read_dir(repository_path("docs")).unwrap().map(|entry| entry.unwrap().path());
    paths.filter(|path| path.extension().is_some_and(|extension| extension == "md")).collect()
}

fn links(page: &Path) -> Vec<String> {
    let markdown = fs::read_to_string(page).unwrap();
    let target = |event| match event {
        Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => {
            Some(dest_url.to_string())
        }
        _ => None,
    };
    let targets = Parser::new_ext(&markdown, Options::ENABLE_TABLES).filter_map(target);
    targets.filter(|target| !target.contains("://")).collect()
}

/// The anchors of a page's headings, as GitHub spells them.
fn anchors(page: &Path) -> Vec<String> {
    let (mut anchors, mut text) = (Vec::new(), String::new());
    for event in Parser::new(&fs::read_to_string(page).unwrap()) {
        match event {
            Event::Start(Tag::Heading { .. }) => text.clear(),
            Event::Text(part) | Event::Code(part) => text += &part,
            Event::End(TagEnd::Heading(_)) => {
                text.retain(|letter| letter.is_alphanumeric() || " -_".contains(letter));
                anchors.push(text.to_lowercase().replace(' ', "-"));
            }
            _ => {}
        }
    }
    anchors
}

#[test]
fn every_link_and_anchor_exists() {
    let mut broken = Vec::new();
    for page in docs().into_iter().chain(["README.md", "CONTRIBUTING.md"].map(repository_path)) {
        for link in links(&page) {
            let (file, anchor) = link.split_once('#').unwrap_or((&link, ""));
            let target = if file.is_empty() { page.clone() } else { page.with_file_name(file) };
            let has_anchor = || anchors(&target).iter().any(|known| known == anchor);
            if !(target.exists() && (anchor.is_empty() || has_anchor())) {
                broken.push(format!("{}: {link}", page.display()));
            }
        }
    }
    assert!(broken.is_empty(), "{broken:#?}");
}

#[test]
fn the_readme_links_to_every_page() {
    let linked: Vec<PathBuf> =
        links(&repository_path("README.md")).iter().map(|link| repository_path(link)).collect();
    let mut unlinked = docs();
    unlinked.retain(|page| !linked.contains(page));
    assert!(unlinked.is_empty(), "{unlinked:#?}");
}
