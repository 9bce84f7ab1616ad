//! What a short text says. It is one signal among several, and never decides alone.

use std::sync::LazyLock;

use regex::Regex;

/// Builds one expression from a file with an alternative on each line.
fn any_of(before: &str, lines: &str, after: &str) -> Regex {
    let each: Vec<&str> =
        lines.lines().filter(|line| !line.is_empty() && !line.starts_with('#')).collect();
    Regex::new(&format!("{before}(?:{}){after}", each.join("|"))).expect("the patterns are valid")
}

macro_rules! patterns {
    ($($name:ident = ($before:literal, $lines:expr, $after:literal);)*) => {
        $(static $name: LazyLock<Regex> = LazyLock::new(|| any_of($before, $lines, $after));)*
    };
}

patterns! {
    ERROR = ("^", include_str!("phrases/error.txt"), "$");
    LOADING = ("^", include_str!("phrases/loading.txt"), "$");
    UNDER_WAY = ("^", include_str!("phrases/under-way.txt"), "");
    TRACE = ("(?m)", include_str!("phrases/trace.txt"), "");
    INTERJECTION = ("^", "w?h?o+ps|uh[ -]oh|oh no|aw|snap|(we're |we are )?sorry|hmm|(很|非常)?抱歉|对不起|哎呀|糟糕|哎哟", "$");
    STATUS = ("^(?:(?:http|status|error|erreur|fehler|erro|errore|ошибка|错误|code) ?)*", "(40[0-9]|410|42[29]|50[0-4])", "(?:[^0-9]|$)");
    EXCEPTION = (r"^(?:Uncaught |Unhandled )?", r"[A-Za-z.]*(Error|Exception)(( \[[A-Z_]+\])?: [^ ]| at /)", "");
    RAW_ERROR = ("", include_str!("phrases/raw-error.txt"), "");
    SIGN_IN = ("^", include_str!("phrases/sign-in.txt"), "$");
    LOGIN_NAME = ("", r"(log|sign)(ged|ed)?[ _-]?(in|on|out|off)($|[^a-z])|(^|[^a-z])(auth|authenticate|oauth|sso|sessions?/new|password|wp-login|anmeld[a-z]*|connexion|entrar|acceso|accedi|inloggen)($|[^a-z])|登[录錄入陆出]|退出|密码|ログイン|로그인|войти|вход", "");
    TROUBLE = ("", r"(^|[^a-z])(error|failed|failure|(session|login|token)( has)? expired|been (logged|signed) out|timed out|disconnected|connection lost|unable to|could ?n[o']t|fehler|erreur)($|[^a-z])|错误|失败|异常|登录.{0,4}(过期|失效)|エラー|오류|ошибка", "");
    OUTAGE = ("", "maintenance|upgrading|维护|升级|メンテナンス|점검|wartung|mantenimiento|manuten[çz]|техническ", "");
    RETURN = ("", "(be|come|check) back|(available|online) again|try again|shortly|unavailable|offline|inconvenience|expected to|恢复|稍后|終了|しばらく|wieder|retour|volve", "");
    SOURCE = ("", r"[^ ]\.(m?[jt]sx?|vue|svelte|astro|s?css|py|rb|php)(:| ?\()[0-9]+|\([0-9]+:[0-9]+\)|Module not found|Can't resolve", "");
    LISTING = ("^", r"(index of|directory listing( for|:)?|listing directory|files within) ?([^ ]*/|\.)|.{1,20}的(目录|索引)列表$", "");
    LEGAL = ("", "©|^copyright |rights reserved|privacy.{1,12}terms|terms.{1,20}privacy|版权所有|icp备", "");
    SECOND_TRY = ("", "retry|try again|重试|再试|再試行|다시 시도|erneut|réessayer|reintentar|повторить", "");
    RELOAD = ("", "reload|refresh the page|重新加载", "");
    TOPIC = ("", "errors|error (log|code|handling|report|rate|message)|exceptions|handling|troubleshoot|faq|status|(^| )logs?( |$)|incident|issue|debug|how to|guide|错误(码|代码|处理|日志)|日志|常见问题|排查|状态", "");
}

/// Longer texts are not headlines or status lines.
const LONGEST: usize = 400;

fn clauses(text: &str) -> Vec<String> {
    let lower = text.chars().take(LONGEST).collect::<String>().to_lowercase().replace('’', "'");
    let parts = lower
        .split(['!', ':', '|', '–', '—', '·', ',', '\n', '(', '，', '。', '！', '：', '…', '、']);
    let parts = parts.flat_map(|part| part.split(". ")).flat_map(|part| part.split(" - "));
    let bare =
        parts.map(|part| part.trim_matches(|c: char| !c.is_alphanumeric() && c != '/').to_owned());
    bare.filter(|part| !part.is_empty()).collect()
}

/// It announces that something has gone wrong, as opposed to mentioning it.
pub fn is_error(text: &str) -> bool {
    let clauses = clauses(text);
    let mut said = clauses.iter().filter(|clause| !INTERJECTION.is_match(clause));
    let Some(first) = said.next() else {
        return clauses.iter().any(|clause| clause.ends_with("ps") || clause.contains("oh"));
    };
    match STATUS.captures(first).and_then(|found| found.get(1)) {
        // "404: anything" and "Error 404" need no known language. A bare number is not enough.
        Some(code) if code.end() == first.len() => {
            code.start() > 0 || (clauses.len() > 1 && !text.contains(','))
        }
        Some(code) => ERROR.is_match(first[code.end()..].trim_start_matches([' ', '-'])),
        None => ERROR.is_match(first),
    }
}

pub fn is_status_code(text: &str) -> bool {
    ["401", "403", "404", "500", "502", "503", "504"].contains(&text.trim_end_matches(['.', '!']))
}

pub fn leading_status(text: &str) -> Option<&str> {
    STATUS.captures(text)?.get(1).map(|code| code.as_str())
}

pub fn is_loading(text: &str) -> bool {
    if text.chars().count() > 100 {
        return false;
    }
    let is_unfilled_template = text.starts_with("{{") && text.ends_with("}}");
    if is_unfilled_template || matches!(text, "⏳" | "⌛") {
        return true;
    }
    let clauses = clauses(text);
    let is_counting = text.ends_with('%');
    clauses.iter().take(2).enumerate().any(|(index, clause)| {
        let is_status = LOADING.is_match(clause)
            && (index > 0 || clauses.len() == 1 || !text.contains([':', '：']));
        let is_plea = ["wait", "moment", "稍"].iter().any(|word| clause.contains(word));
        match index {
            0 => is_status || (UNDER_WAY.is_match(clause) && (trails_off(text) || is_counting)),
            _ => is_status && is_plea,
        }
    })
}

/// It ends in an ellipsis, as "Loading…" does in every language.
pub fn trails_off(text: &str) -> bool {
    let lower = text.to_lowercase();
    let is_promise = ["soon", "nothing", "no ", "暂无", "敬请"].iter().any(|it| lower.contains(it));
    let has_ellipsis = ["…", "..", "。。", "・・"].iter().any(|end| text.ends_with(end));
    has_ellipsis && text.chars().count() <= 60 && !is_promise
}

/// It reads like "TypeError: x is not a function".
pub fn is_exception(text: &str) -> bool {
    EXCEPTION.is_match(text)
}

/// It is what a runtime, a database or a client library says, and no product would.
pub fn is_raw_error(text: &str) -> bool {
    text.chars().count() <= LONGEST && RAW_ERROR.is_match(text)
}

/// It has a word of failure, and is no question. This is looser than [`is_error`].
pub fn names_trouble(text: &str) -> bool {
    let lower = text.to_lowercase().replace('’', "'");
    text.chars().count() <= 120 && !text.ends_with(['?', '？']) && TROUBLE.is_match(&lower)
}

/// It tells of work on the site, and that the site will be back.
pub fn tells_of_outage(text: &str) -> bool {
    let lower = text.to_lowercase();
    OUTAGE.is_match(&lower) && RETURN.is_match(&lower)
}

/// It is the title or the button of a login form.
pub fn is_sign_in(text: &str) -> bool {
    text.chars().count() <= 80 && clauses(text).iter().any(|clause| SIGN_IN.is_match(clause))
}

/// A path, a name or a selector is about signing in or out.
pub fn names_login(words: &str) -> bool {
    let decoded = percent_encoding::percent_decode_str(words).decode_utf8_lossy();
    LOGIN_NAME.is_match(&decoded.to_lowercase()) || decoded.to_lowercase().contains("login")
}

/// Only a mistake in the code raises this exception.
pub fn is_bug(error: &str) -> bool {
    let native = ["TypeError", "ReferenceError", "RangeError", "Error: Minified React error"];
    native.iter().any(|name| error.starts_with(name)) && !error.contains("fetch")
}

/// It is React's note in development that an error boundary took a component's place.
pub fn is_boundary_report(logged: &str) -> bool {
    logged.contains("The above error occurred in")
        || logged.contains("React Router caught the following error")
}

pub fn is_trace(text: &str) -> bool {
    TRACE.is_match(text)
}

pub fn names_source(text: &str) -> bool {
    SOURCE.is_match(text)
}

pub fn is_listing(text: &str) -> bool {
    LISTING.is_match(&text.to_lowercase())
}

pub fn is_retry(text: &str) -> bool {
    is_second_try(text) || RELOAD.is_match(&text.to_lowercase())
}

/// Unlike "Reload", it implies that the first try failed.
pub fn is_second_try(text: &str) -> bool {
    SECOND_TRY.is_match(&text.to_lowercase())
}

pub fn is_about_errors(title: &str) -> bool {
    TOPIC.is_match(&title.to_lowercase())
}

/// It is what a footer says.
pub fn is_legal(text: &str) -> bool {
    text.chars().count() <= 120 && LEGAL.is_match(&text.to_lowercase())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn holds(rule: fn(&str) -> bool, yes: &[&str], no: &[&str]) {
        let wrong: Vec<_> = yes
            .iter()
            .filter(|text| !rule(text))
            .chain(no.iter().filter(|text| rule(text)))
            .collect();
        assert!(wrong.is_empty(), "{wrong:?}");
    }

    #[test]
    fn announcing_an_error_differs_from_mentioning_one() {
        holds(
            is_error,
            &[
                "Oops! Something went wrong.",
                "404 - Sivua ei löytynyt",
                "HTTP ERROR 500",
                "502 Bad Gateway",
                "Cannot GET /orders",
                "Sorry, we couldn’t find that page.",
                "The page you are looking for does not exist",
                "Application error: a client-side exception has occurred",
                "抱歉，您访问的页面不存在。",
                "系统繁忙，请稍后再试",
                "ページが見つかりません",
                "Une erreur est survenue",
            ],
            &[
                "Error handling",
                "404 orders shipped",
                "Room 404",
                "500",
                "500,000",
                "No errors today",
                "What to do when a page is not found",
                "错误处理指南",
                "No orders found",
                "Site visits are down 4%",
            ],
        );
    }

    #[test]
    fn a_status_line_differs_from_a_title() {
        holds(
            is_loading,
            &[
                "Loading",
                "Loading your orders…",
                "Fetching data...",
                "Please wait",
                "Loading 40%",
                "加载中…",
                "正在加载数据，请稍候",
                "読み込み中",
                "Wird geladen …",
            ],
            &[
                "Loading dock schedule",
                "Loading: 12 pallets",
                "Lazy loading",
                "Nothing here yet…",
                "Read more…",
                "加载性能报告",
            ],
        );
    }
}
