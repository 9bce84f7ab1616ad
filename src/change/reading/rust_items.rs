//! The items of a Rust file, and which of them exist only for tests.

use std::{mem::discriminant, ops::Range};

use itertools::Itertools;
use syn::{Attribute, ImplItem, Meta, Token, Visibility, punctuated::Punctuated, spanned::Spanned};

use super::{language::Language, masking::Masked};
use crate::sys;

/// The parser recurses, so it gets a large stack and no input that could exhaust it.
const STACK_BYTES: usize = 256 << 20;
const MAX_BYTES: usize = 1 << 20;
const MAX_OPEN_TOKENS: usize = 4000;

pub struct Item {
    /// With its attributes and doc comments.
    pub bytes: Range<usize>,
    /// How it starts, such as `pub fn total`. This finds it again in another version.
    pub heading: String,
    pub is_test: bool,
    /// For a module or an `impl` that is not itself for tests: where its body starts, and its items.
    pub body: Option<(usize, Vec<Item>)>,
}

pub struct RustFile {
    pub is_only_tests: bool,
    pub items: Vec<Item>,
}

/// Gives `None` for text that is not Rust, or is past a limit.
pub fn parse(text: &str) -> Option<RustFile> {
    let masked = (text.len() <= MAX_BYTES).then(|| Masked::new(Language::Rust, text))?;
    if most_open_tokens(&masked.code) > MAX_OPEN_TOKENS {
        return None;
    }
    let parse = || {
        let file: syn::File = syn::parse_str(text).ok()?;
        let is_only_tests = is_for_tests(&file.attrs) || is_test_module(&file.items);
        Some(RustFile { is_only_tests, items: items(&file.items, &masked.code) })
    };
    std::thread::scope(|scope| {
        let parser = std::thread::Builder::new().stack_size(STACK_BYTES);
        sys::joined(parser.spawn_scoped(scope, parse).ok()?)
    })
}

/// Bounds the parser's depth by the most tokens that stand in unfinished statements and list entries.
fn most_open_tokens(code: &str) -> usize {
    let (mut outer, mut most) = (Vec::new(), 0);
    // A comma or a brace ends nothing within `<…>`, nor does a comma within a closure's `|…|`.
    let (mut floor, mut count, mut angles, mut is_in_bars) = (0, 0, 0usize, false);
    for (previous, byte) in code.bytes().tuple_windows() {
        let continues_word = previous.is_ascii_alphanumeric() && byte.is_ascii_alphanumeric();
        count += usize::from(!continues_word && !byte.is_ascii_whitespace());
        most = most.max(count);
        match byte {
            b'(' | b'[' | b'{' => {
                outer.push((floor, count, angles, is_in_bars));
                (floor, angles, is_in_bars) = (count, 0, false);
            }
            b')' | b']' | b'}' => {
                (floor, count, angles, is_in_bars) = outer.pop().unwrap_or_default()
            }
            b'<' => angles += 1,
            b'>' if previous != b'-' => angles = angles.saturating_sub(1),
            b'|' => is_in_bars = !is_in_bars,
            b';' => (count, angles, is_in_bars) = (floor, 0, false),
            b',' if angles == 0 && !is_in_bars => count = floor,
            b'\n' | b'\r' if previous == b'}' && angles == 0 => count = floor,
            _ => {}
        }
    }
    most
}

/// A file with bare test functions that offers nothing to other files is there for its tests.
fn is_test_module(items: &[syn::Item]) -> bool {
    let offers = |item: &syn::Item| match item {
        syn::Item::Fn(it) if it.sig.ident == "main" => true,
        syn::Item::Impl(_) | syn::Item::Mod(_) | syn::Item::Macro(_) => {
            !is_for_tests(parts_of(item).0)
        }
        _ => !matches!(parts_of(item).1, Visibility::Inherited),
    };
    let is_test =
        |item: &syn::Item| matches!(item, syn::Item::Fn(it) if it.attrs.iter().any(marks_test));
    items.iter().any(is_test) && !items.iter().any(offers)
}

fn parts_of(item: &syn::Item) -> (&[Attribute], &Visibility) {
    macro_rules! arms {
        ($($visible:ident)+; $($plain:ident)+) => {
            match item {
                $(syn::Item::$visible(it) => (&it.attrs, &it.vis),)+
                $(syn::Item::$plain(it) => (&it.attrs, &Visibility::Inherited),)+
                _ => (&[], &Visibility::Inherited),
            }
        };
    }
    arms!(Const Enum ExternCrate Fn Mod Static Struct Trait Type Union Use; ForeignMod Impl Macro)
}

fn items(list: &[syn::Item], code: &str) -> Vec<Item> {
    let convert = |(index, it): (usize, &syn::Item)| {
        let mut item = leaf(it.span().byte_range(), parts_of(it).0, code);
        // The source needs the twin of a `cfg(not(test))` item to compile for any test at all.
        let mut neighbours = list.iter().take(index + 2).skip(index.saturating_sub(1));
        item.is_test &= !neighbours.any(|other| {
            discriminant(other) == discriminant(it) && parts_of(other).0.iter().any(excludes_tests)
        });
        let start = |brace: &syn::token::Brace| brace.span.open().byte_range().end;
        let body = match it {
            _ if item.is_test => None,
            syn::Item::Mod(it) => {
                it.content.as_ref().map(|(brace, list)| (start(brace), items(list, code)))
            }
            syn::Item::Impl(it) => {
                Some((start(&it.brace_token), it.items.iter().map(|it| member(it, code)).collect()))
            }
            _ => None,
        };
        Item { body, ..item }
    };
    list.iter().enumerate().map(convert).collect()
}

fn member(member: &ImplItem, code: &str) -> Item {
    let attributes: &[Attribute] = match member {
        ImplItem::Const(it) => &it.attrs,
        ImplItem::Fn(it) => &it.attrs,
        _ => &[],
    };
    leaf(member.span().byte_range(), attributes, code)
}

fn leaf(bytes: Range<usize>, attributes: &[Attribute], code: &str) -> Item {
    let outer = attributes.iter().rfind(|it| matches!(it.style, syn::AttrStyle::Outer));
    let start = outer.map_or(bytes.start, |it| it.span().byte_range().end);
    let own = code.get(start..bytes.end).unwrap_or_default().trim_start();
    let own = own.strip_prefix("pub(").unwrap_or(own);
    let heading = own.split(['{', '(', '=', ';']).next().unwrap_or_default();
    let heading = heading.split_whitespace().join(" ");
    Item { bytes, heading, is_test: is_for_tests(attributes), body: None }
}

fn is_for_tests(attributes: &[Attribute]) -> bool {
    let is_condition = |it: &Attribute| {
        it.path().is_ident("cfg") && it.parse_args().is_ok_and(|meta| needs_test(&meta))
    };
    attributes.iter().any(|it| marks_test(it) || is_condition(it))
}

fn excludes_tests(attribute: &Attribute) -> bool {
    let Ok(Meta::List(not)) = attribute.parse_args() else { return false };
    attribute.path().is_ident("cfg") && not.path.is_ident("not") && not.tokens.to_string() == "test"
}

fn marks_test(attribute: &Attribute) -> bool {
    let name = attribute.path().segments.last().map(|it| it.ident.to_string()).unwrap_or_default();
    ["test", "rstest", "test_case", "quickcheck"].contains(&&*name) || name.ends_with("_test")
}

fn needs_test(condition: &Meta) -> bool {
    match condition {
        Meta::List(all) if all.path.is_ident("all") => all
            .parse_args_with(Punctuated::<Meta, Token![,]>::parse_terminated)
            .is_ok_and(|conditions| conditions.iter().any(needs_test)),
        _ => condition.path().is_ident("test"),
    }
}
