//! The formats that have a fact on each line: lcov and Go's profiles.

use super::table::{LineTable, Naming, has_run};
use crate::checks::gate::reports::ReportSource;

pub fn read_lcov(source: &mut ReportSource, table: &mut LineTable) -> Result<Naming, String> {
    let (mut line, mut file) = (String::new(), None::<String>);
    while source.next_line(&mut line).map_err(|cause| cause.to_string())? {
        let line = line.trim();
        match (line.split_once(':'), &file) {
            _ if line.is_empty() || line.starts_with('#') => {}
            _ if line == "end_of_record" => file = None,
            (Some(("SF", name)), None) => {
                table.list(name)?;
                file = Some(name.to_owned());
            }
            (Some(("SF", _)), Some(_)) => return Err("a record has no end".to_owned()),
            (Some(("DA", fields)), _) => {
                let mut fields = fields.split(',');
                let number = fields.next().and_then(|number| number.parse().ok());
                let fact = file.as_ref().zip(number).zip(fields.next().and_then(has_run));
                let ((name, number), has_run) = fact.ok_or("a DA line is damaged")?;
                table.add(name, [number; 2], has_run)?;
            }
            (Some((key, _)), _) if key.bytes().all(|byte| byte.is_ascii_uppercase()) => {}
            (_, Some(_)) => return Err("a record is damaged or truncated".to_owned()),
            (_, None) => return Err("it is in no known format".to_owned()),
        }
    }
    match file {
        Some(_) => Err("it is truncated inside a record".to_owned()),
        None => Ok(Naming::Paths(Vec::new())),
    }
}

pub fn read_go(source: &mut ReportSource, table: &mut LineTable) -> Result<Naming, String> {
    let mut line = String::new();
    while source.next_line(&mut line).map_err(|cause| cause.to_string())? {
        let line = line.strip_suffix('\n').ok_or("it is truncated inside a line")?.trim();
        // Profiles that were joined with `cat` repeat their first line.
        if line.is_empty() || line.starts_with("mode: ") {
            continue;
        }
        match go_block(line).ok_or("a block is damaged")? {
            (name, _, 0, _) => table.list(name)?,
            (name, lines, _, has_run) => table.add(name, lines, has_run)?,
        }
    }
    Ok(Naming::GoImports)
}

/// Reads `shop/cart.go:3.24,5.2 2 1`: a file, a range, its statements and how often it ran.
fn go_block(line: &str) -> Option<(&str, [u32; 2], u32, bool)> {
    let (name, block) = line.rsplit_once(':')?;
    let (range, counts) = block.split_once(' ')?;
    let ((start, end), (statements, count)) = (range.split_once(',')?, counts.split_once(' ')?);
    let [first, last] = [start, end].map(|place| place.split_once('.')?.0.parse::<u32>().ok());
    (first <= last).then_some((name, [first?, last?], statements.parse().ok()?, has_run(count)?))
}
