//! The launchers of each build that `build.rs` makes.

macro_rules! builds {
    ($($(#[$attribute:meta])* $name:ident,)*) => {$(
        $(#[$attribute])*
        pub mod $name {
            include!(concat!(env!("OUT_DIR"), "/", stringify!($name), "/kernelsmith/kernels.rs"));
        }
    )*};
}

builds! {
    default_plain,
    default_checked,
    generic_plain,
    #[cfg(clang)] clang_plain,
    #[cfg(clang)] clang_checked,
}
