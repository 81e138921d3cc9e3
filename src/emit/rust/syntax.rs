//! Builds the commonest syntax nodes directly. Parsing them would cost more than all the rest.

use proc_macro2::{Span, TokenStream};
use syn::{Attribute, Expr, Ident, Item, Meta, Path, Token, Type, token};

use super::idents::ident;

pub(super) fn file(item: Item) -> syn::File {
    syn::File { shebang: None, frontmatter: None, attrs: Vec::new(), items: vec![item] }
}

/// `/// text`
pub(super) fn doc(text: &str) -> Attribute {
    let lit = syn::Lit::Str(syn::LitStr::new(text, Span::call_site()));
    let value = Expr::Lit(syn::ExprLit { attrs: Vec::new(), lit });
    attribute(Meta::NameValue(syn::MetaNameValue {
        path: path("doc"),
        eq_token: <Token![=]>::default(),
        value,
    }))
}

/// `#[name(tokens)]`
pub(super) fn list(name: &str, tokens: TokenStream) -> Attribute {
    let delimiter = syn::MacroDelimiter::Paren(token::Paren::default());
    attribute(Meta::List(syn::MetaList { path: path(name), delimiter, tokens }))
}

fn attribute(meta: Meta) -> Attribute {
    let (pound_token, bracket_token) = Default::default();
    Attribute { pound_token, style: syn::AttrStyle::Outer, bracket_token, meta }
}

/// `name`, or `name<arguments>`
pub(super) fn ty<const N: usize>(name: &str, arguments: [Type; N]) -> Type {
    let mut path = path(name);
    if let Some(last) = path.segments.last_mut().filter(|_| N > 0) {
        let (colon2_token, lt_token, gt_token) = Default::default();
        let args = arguments.into_iter().map(syn::GenericArgument::Type).collect();
        let bracketed =
            syn::AngleBracketedGenericArguments { colon2_token, lt_token, args, gt_token };
        last.arguments = syn::PathArguments::AngleBracketed(bracketed);
    }
    Type::Path(syn::TypePath { attrs: Vec::new(), qself: None, path })
}

/// `pub name: ty`
pub(super) fn field(attrs: Vec<Attribute>, name: &str, ty: Type) -> syn::Field {
    let (public, modifiers, colon) = Default::default();
    let vis = syn::Visibility::Public(public);
    syn::Field {
        attrs,
        vis,
        modifiers,
        ident: Some(ident(name)),
        colon_token: Some(colon),
        ty,
        default: None,
    }
}

/// A variable or a variant, such as `Nullable::Absent`.
pub(super) fn value(name: &str) -> Expr {
    Expr::Path(syn::ExprPath { attrs: Vec::new(), qself: None, path: path(name) })
}

/// `Self { name: value }`, in short where the value is the variable of that name.
pub(super) fn self_with(fields: impl Iterator<Item = (Ident, Expr)>) -> Expr {
    let fields = fields.map(|(name, expr)| {
        let is_short = matches!(&expr, Expr::Path(value) if value.path.is_ident(&name));
        let colon_token = (!is_short).then(Default::default);
        syn::FieldValue { attrs: Vec::new(), member: syn::Member::Named(name), colon_token, expr }
    });
    let (attrs, qself, brace_token, dot2_token, rest) = Default::default();
    let (path, fields) = (path("Self"), fields.collect());
    Expr::Struct(syn::ExprStruct { attrs, qself, path, brace_token, fields, dot2_token, rest })
}

fn path(name: &str) -> Path {
    let segments = name.split(':').filter(|step| !step.is_empty());
    Path {
        leading_colon: None,
        segments: segments.map(|step| syn::PathSegment::from(ident(step))).collect(),
    }
}
