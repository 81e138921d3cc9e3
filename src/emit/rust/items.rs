//! Spells one definition as Rust items.

use proc_macro2::{Ident, TokenStream};
use quote::quote;
use syn::{Attribute, Item, ItemEnum, Type, parse_quote};

use super::idents::{Scope, camel, ident, snake};
use super::model::{Def, Origin, Shape, Ty};
use super::{docs, syntax};

/// The variant that keeps what the spec does not list.
const UNLISTED: &str = "Unlisted";

pub(super) struct Items<'a> {
    pub(super) defs: &'a [Def<'a>],
    /// Whether serde is reached through mcpgen, so that the user's crate need not depend on it.
    pub(super) is_linked: bool,
}

impl Items<'_> {
    /// The type and its `impl` blocks.
    pub(super) fn of(&self, def: &Def<'_>) -> Vec<syn::File> {
        let name = ident(&def.name);
        let mut items = match &def.shape {
            Shape::Struct { fields, extra } => self.record(def, fields, extra.as_ref()),
            Shape::Enum { values, is_open } => vec![self.enumeration(def, values, *is_open)],
            Shape::Tagged { tag, variants } => vec![self.tagged(def, tag, variants)],
            Shape::Untagged(variants) => vec![self.untagged(def, variants)],
            Shape::Id(inner) => self.id(def, inner),
            Shape::Alias(ty) => {
                let (doc, ty) = (docs::summary(def.doc), self.ty(ty));
                vec![parse_quote!(#doc pub type #name = #ty;)]
            }
        };
        if let Origin::Tool { operation, reply } = &def.origin {
            let (tool, reply) = (&operation.name, self.ty(reply));
            items.push(parse_quote! {
                impl support::Tool for #name {
                    const NAME: &'static str = #tool;
                    type Reply = #reply;
                }
            });
        }
        items
    }

    pub(super) fn ty(&self, ty: &Ty) -> Type {
        let plain = |name| syntax::ty(name, []);
        match ty {
            Ty::Any => plain("Value"),
            Ty::Unit => parse_quote!(()),
            Ty::Bool => plain("bool"),
            Ty::Integer => plain("i64"),
            Ty::Unsigned => plain("u64"),
            Ty::Number => plain("f64"),
            Ty::String => plain("String"),
            Ty::Base64 => plain("support::Base64"),
            Ty::Bytes => syntax::ty("Vec", [plain("u8")]),
            Ty::List(item) => syntax::ty("Vec", [self.ty(item)]),
            Ty::Map(value) => self.map_of(value),
            Ty::Nullable(inner) => syntax::ty("Option", [self.ty(inner)]),
            Ty::Boxed(inner) => syntax::ty("Box", [self.ty(inner)]),
            Ty::Named(id) => plain(&self.defs[*id].name),
        }
    }

    pub(super) fn map_of(&self, value: &Ty) -> Type {
        syntax::ty("BTreeMap", [self.ty(&Ty::String), self.ty(value)])
    }

    /// The docs, the derives, and the serde attributes of the whole type.
    pub(super) fn head(
        &self,
        def: &Def<'_>,
        derives: TokenStream,
        setting: Option<TokenStream>,
    ) -> Vec<Attribute> {
        let mut head = match def.origin {
            Origin::Tool { operation, .. } => docs::of_tool(operation),
            Origin::Id(resource) => vec![syntax::doc(&format!(
                " Identifies one {}.",
                snake(resource).replace('_', " ")
            ))],
            _ => Vec::from_iter(docs::summary(def.doc)),
        };
        head.push(syntax::list(
            "derive",
            quote!(Clone, Debug, PartialEq, #derives Serialize, Deserialize),
        ));
        head.extend(serde([
            self.is_linked.then(|| quote!(crate = "mcpgen::typed::serde")),
            setting,
        ]));
        head
    }

    fn enumeration(&self, def: &Def<'_>, values: &[&str], is_open: bool) -> syn::File {
        let is_constant = values.len() == 1;
        let head =
            self.head(def, if is_constant { quote!(Default, Eq,) } else { quote!(Eq,) }, None);
        let default = is_constant.then(|| quote!(#[default]));
        let names = variant_names(values.iter().map(|value| camel(value)));
        let unlisted = is_open.then(|| unlisted(quote!(#[serde(untagged)]), quote!(String)));
        enum_of(def, head, quote!(#default #(#[serde(rename = #values)] #names,)* #unlisted))
    }

    fn tagged(&self, def: &Def<'_>, tag: &str, variants: &[(&str, Ty)]) -> syn::File {
        let head = self.head(def, quote!(), Some(quote!(tag = #tag)));
        let values = variants.iter().map(|(value, _)| value);
        let names = variant_names(values.clone().map(|value| camel(value)));
        let types = variants.iter().map(|(_, ty)| self.ty(ty));
        let unlisted = unlisted(quote!(#[serde(untagged)]), quote!(Value));
        enum_of(def, head, quote!(#(#[serde(rename = #values)] #names(#types),)* #unlisted))
    }

    fn untagged(&self, def: &Def<'_>, variants: &[Ty]) -> syn::File {
        let head = self.head(def, quote!(), Some(quote!(untagged)));
        let names = variant_names(variants.iter().map(|ty| self.label(ty, &def.name)));
        let types = variants.iter().map(|ty| self.ty(ty));
        let unlisted = unlisted(quote!(), quote!(Value));
        enum_of(def, head, quote!(#(#names(#types),)* #unlisted))
    }

    /// The name of the variant of `union` that holds this type.
    fn label(&self, ty: &Ty, union: &str) -> String {
        match ty {
            Ty::Boxed(inner) => self.label(inner, union),
            Ty::Named(id) => {
                let name = &self.defs[*id].name;
                let is_name = |rest: &&str| rest.starts_with(char::is_uppercase) && *rest != "Self";
                name.strip_prefix(union).filter(is_name).unwrap_or(name).to_owned()
            }
            _ => ty.word().into(),
        }
    }

    fn id(&self, def: &Def<'_>, inner: &Ty) -> Vec<syn::File> {
        let is_number = *inner == Ty::Integer;
        let derives = if is_number { quote!(Copy, Eq, Hash,) } else { quote!(Eq, Hash,) };
        let head = self.head(def, derives, Some(quote!(transparent)));
        let (name, inner) = (ident(&def.name), self.ty(inner));
        let from = if is_number {
            parse_quote!(impl From<i64> for #name { fn from(id: i64) -> Self { Self(id) } })
        } else {
            parse_quote!(impl<T: Into<String>> From<T> for #name { fn from(id: T) -> Self { Self(id.into()) } })
        };
        vec![parse_quote!(#(#head)* pub struct #name(pub #inner);), from]
    }
}

/// `#[serde(..)]`, if there is a setting.
pub(super) fn serde(settings: [Option<TokenStream>; 2]) -> Option<Attribute> {
    let joined = settings.into_iter().flatten().reduce(|first, second| quote!(#first, #second));
    joined.map(|settings| syntax::list("serde", settings))
}

fn enum_of(def: &Def<'_>, attrs: Vec<Attribute>, variants: TokenStream) -> syn::File {
    let name = ident(&def.name);
    syntax::file(Item::Enum(ItemEnum { attrs, ..parse_quote!(pub enum #name { #variants }) }))
}

fn variant_names(wanted: impl Iterator<Item = String>) -> Vec<Ident> {
    let mut scope = Scope::reserving(&[UNLISTED]);
    wanted.map(|name| ident(&scope.take(name))).collect()
}

fn unlisted(attribute: TokenStream, ty: TokenStream) -> TokenStream {
    let name = ident(UNLISTED);
    quote!(#[doc = " A value that the spec does not list."] #attribute #name(#ty),)
}
