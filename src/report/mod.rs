//! Values in, bytes out. The caller writes them.

pub mod terminal;
