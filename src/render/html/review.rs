//! What the page's template needs for the review's section.

use minijinja::{Value, context, value::Serde};

use super::pictures::PictureRoom;
use crate::{
    app::verdict::Reportable,
    model::{BASELINES_DIR, ChangedPicture, Edit, text},
    render::outline::Outline,
};

/// Each takes two decodings and a comparison.
const MAX_PICTURES: usize = 20;

pub fn section(source: &Reportable, room: &mut PictureRoom) -> Value {
    let review = &source.reply.review;
    let pictures = review.pictures.iter().take(MAX_PICTURES);
    context! {
        outline => Serde(Outline::of(&source.reply)),
        edits => review.edits.iter().map(edit).collect::<Vec<_>>(),
        pictures => pictures.map(|it| picture(it, source, room)).collect::<Vec<_>>(),
        more_pictures => review.pictures.len().saturating_sub(MAX_PICTURES),
    }
}

fn edit(Edit { path, diff, .. }: &Edit) -> Value {
    let line = |line: &str| {
        let kind = match line.chars().next() {
            Some('+') => "added",
            Some('-') => "removed",
            Some(' ') => "same",
            _ => "gap",
        };
        context! {kind, text => text::printable(line).into_owned()}
    };
    let lines: Vec<Value> = diff.lines().map(line).collect();
    context! {path => text::one_line(path).into_owned(), lines}
}

fn picture(changed: &ChangedPicture, source: &Reportable, room: &mut PictureRoom) -> Value {
    let [before, after, difference] = source.changed_picture(changed);
    let figures = [("Before", before), ("After", after), ("Difference", difference)]
        .map(|(caption, png)| context! {caption, data => room.embed(png)});
    let name = changed.path.strip_prefix(BASELINES_DIR).unwrap_or(&changed.path);
    let name = text::one_line(name.trim_start_matches('/')).into_owned();
    context! {name, figures => figures.to_vec()}
}
