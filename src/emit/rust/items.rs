//! Spells one definition as Rust items.

use proc_macro2::{Ident, TokenStream};
use quote::quote;

use super::docs;
use super::idents::{Scope, camel, ident, snake};
use super::model::{Def, Field, Origin, Shape, Ty};

/// The variant that keeps what the spec does not list.
const UNLISTED: &str = "Unlisted";

pub(super) struct Items<'a> {
    pub(super) defs: &'a [Def<'a>],
    /// Whether serde is reached through mcpgen, so that the user's crate need not depend on it.
    pub(super) is_linked: bool,
}

impl Items<'_> {
    /// The type and its `impl` blocks.
    pub(super) fn of(&self, def: &Def<'_>) -> Vec<TokenStream> {
        let name = ident(&def.name);
        let mut items = match &def.shape {
            Shape::Struct { fields, extra } => self.record(def, fields, extra.as_ref()),
            Shape::Enum { values, is_open } => vec![self.enumeration(def, values, *is_open)],
            Shape::Tagged { tag, variants } => vec![self.tagged(def, tag, variants)],
            Shape::Untagged(variants) => vec![self.untagged(def, variants)],
            Shape::Id(inner) => self.id(def, inner),
            Shape::Alias(ty) => {
                let (doc, ty) = (docs::summary(def.doc), self.ty(ty));
                vec![quote!(#doc pub type #name = #ty;)]
            }
        };
        if let Origin::Tool { operation, reply } = &def.origin {
            let (tool, reply) = (&operation.name, self.ty(reply));
            items.push(quote! {
                impl support::Tool for #name {
                    const NAME: &'static str = #tool;
                    type Reply = #reply;
                }
            });
        }
        items
    }

    pub(super) fn ty(&self, ty: &Ty) -> TokenStream {
        let wrap = |outer: TokenStream, inner: &Ty| {
            let inner = self.ty(inner);
            quote!(#outer #inner>)
        };
        match ty {
            Ty::Any => quote!(Value),
            Ty::Unit => quote!(()),
            Ty::Bool => quote!(bool),
            Ty::Integer => quote!(i64),
            Ty::Unsigned => quote!(u64),
            Ty::Number => quote!(f64),
            Ty::String => quote!(String),
            Ty::Base64 => quote!(support::Base64),
            Ty::Bytes => quote!(Vec<u8>),
            Ty::List(item) => wrap(quote!(Vec<), item),
            Ty::Map(value) => wrap(quote!(BTreeMap < String,), value),
            Ty::Nullable(inner) => wrap(quote!(Option<), inner),
            Ty::Boxed(inner) => wrap(quote!(Box<), inner),
            Ty::Named(id) => proc_macro2::TokenTree::from(ident(&self.defs[*id].name)).into(),
        }
    }

    /// The docs, the derives, and the serde attributes of the whole type.
    fn head(&self, def: &Def<'_>, derives: TokenStream, serde: Option<TokenStream>) -> TokenStream {
        let doc = match def.origin {
            Origin::Tool { operation, .. } => docs::of_tool(operation),
            Origin::Id(resource) => {
                docs::summary(&format!("Identifies one {}.", resource.replace('_', " ")))
            }
            _ => docs::summary(def.doc),
        };
        let path = self.is_linked.then(|| quote!(crate = "mcpgen::typed::serde"));
        let settings: Vec<_> = path.into_iter().chain(serde).collect();
        let serde = (!settings.is_empty()).then(|| quote!(#[serde(#(#settings),*)]));
        quote!(#doc #[derive(Clone, Debug, PartialEq, #derives Serialize, Deserialize)] #serde)
    }

    fn record(&self, def: &Def<'_>, fields: &[Field<'_>], extra: Option<&Ty>) -> Vec<TokenStream> {
        let mut scope = Scope::reserving(&[]);
        let names: Vec<_> = fields.iter().map(|field| scope.take(snake(field.key))).collect();
        let extra = extra
            .map(|ty| (ident(&scope.take_any(["extra".into(), "unlisted".into()])), self.ty(ty)));
        let needs_values =
            fields.iter().any(|field| field.required && field.constant(self.defs).is_none());
        let derives = if needs_values { quote!() } else { quote!(Default,) };
        let head = self.head(def, derives, extra.is_none().then(|| quote!(deny_unknown_fields)));
        let name = ident(&def.name);
        let members = fields.iter().zip(&names).map(|(field, name)| self.field(field, name));
        let last = extra.as_ref().map(|(name, ty)| {
            quote! {
                #[doc = " Any other properties."]
                #[serde(flatten)]
                pub #name: BTreeMap<String, #ty>,
            }
        });
        let mut items = vec![quote!(#head pub struct #name { #(#members,)* #last })];
        if needs_values && def.is_input {
            items.push(self.constructor(
                &name,
                fields,
                &names,
                extra.as_ref().map(|(name, _)| name),
            ));
        }
        items
    }

    fn field(&self, field: &Field<'_>, name: &str) -> TokenStream {
        let doc = match field.place {
            Some(place) if field.doc.is_empty() => {
                docs::summary(&format!("Sent in the {}.", place.name()))
            }
            _ => docs::summary(field.doc),
        };
        let (key, inner) = (field.key, field.ty.without_null());
        let (ty, skip) = match (field.required, tells_null_from_absent(field)) {
            (true, _) => (self.ty(&field.ty), None),
            (false, true) => {
                let inner = self.ty(inner);
                (
                    quote!(Nullable<#inner>),
                    Some(quote!(default, skip_serializing_if = "Nullable::is_absent")),
                )
            }
            (false, false) => {
                let inner = self.ty(inner);
                (quote!(Option<#inner>), Some(quote!(skip_serializing_if = "Option::is_none")))
            }
        };
        let settings: Vec<_> =
            (key != name).then(|| quote!(rename = #key)).into_iter().chain(skip).collect();
        let serde = (!settings.is_empty()).then(|| quote!(#[serde(#(#settings),*)]));
        let name = ident(name);
        quote!(#doc #serde pub #name: #ty)
    }

    fn constructor(
        &self,
        name: &Ident,
        fields: &[Field<'_>],
        names: &[String],
        extra: Option<&Ident>,
    ) -> TokenStream {
        let mut parameters = Vec::new();
        let mut values = Vec::new();
        for (field, name) in fields.iter().zip(names) {
            let name = ident(name);
            let is_id =
                field.ty.def().is_some_and(|id| matches!(self.defs[id].shape, Shape::Id(_)));
            values.push(if !field.required {
                if tells_null_from_absent(field) {
                    quote!(#name: Nullable::Absent)
                } else {
                    quote!(#name: None)
                }
            } else if field.constant(self.defs).is_some() {
                let ty = self.ty(&field.ty);
                quote!(#name: #ty::default())
            } else if is_id || field.ty == Ty::String {
                let ty = self.ty(&field.ty);
                parameters.push(quote!(#name: impl Into<#ty>));
                quote!(#name: #name.into())
            } else {
                let ty = self.ty(&field.ty);
                parameters.push(quote!(#name: #ty));
                quote!(#name)
            });
        }
        values.extend(extra.map(|name| quote!(#name: BTreeMap::new())));
        quote! {
            impl #name {
                #[doc = " Sets the required fields."]
                pub fn new(#(#parameters),*) -> Self {
                    Self { #(#values),* }
                }
            }
        }
    }

    fn enumeration(&self, def: &Def<'_>, values: &[&str], is_open: bool) -> TokenStream {
        let is_constant = values.len() == 1;
        let head =
            self.head(def, if is_constant { quote!(Default, Eq,) } else { quote!(Eq,) }, None);
        let default = is_constant.then(|| quote!(#[default]));
        let name = ident(&def.name);
        let variants = variant_names(values.iter().map(|value| camel(value)));
        let unlisted = is_open.then(|| unlisted(quote!(String)));
        quote!(#head pub enum #name { #default #(#[serde(rename = #values)] #variants,)* #unlisted })
    }

    fn tagged(&self, def: &Def<'_>, tag: &str, variants: &[(&str, Ty)]) -> TokenStream {
        let head = self.head(def, quote!(), Some(quote!(tag = #tag)));
        let name = ident(&def.name);
        let values = variants.iter().map(|(value, _)| value);
        let names = variant_names(values.clone().map(|value| camel(value)));
        let types = variants.iter().map(|(_, ty)| self.ty(ty));
        let unlisted = unlisted(quote!(Value));
        quote!(#head pub enum #name { #(#[serde(rename = #values)] #names(#types),)* #unlisted })
    }

    fn untagged(&self, def: &Def<'_>, variants: &[Ty]) -> TokenStream {
        let head = self.head(def, quote!(), Some(quote!(untagged)));
        let name = ident(&def.name);
        let names = variant_names(variants.iter().map(|ty| self.label(ty, &def.name)));
        let types = variants.iter().map(|ty| self.ty(ty));
        let unlisted = ident(UNLISTED);
        quote! {
            #head
            pub enum #name {
                #(#names(#types),)*
                #[doc = " A value that the spec does not list."]
                #unlisted(Value),
            }
        }
    }

    /// The name of the variant of `union` that holds this type.
    fn label(&self, ty: &Ty, union: &str) -> String {
        match ty {
            Ty::Any | Ty::Unit => "Any".into(),
            Ty::Bool => "Bool".into(),
            Ty::Integer | Ty::Unsigned => "Integer".into(),
            Ty::Number => "Number".into(),
            Ty::String => "String".into(),
            Ty::Base64 => "Bytes".into(),
            Ty::Bytes | Ty::List(_) => "List".into(),
            Ty::Map(_) => "Map".into(),
            Ty::Nullable(inner) | Ty::Boxed(inner) => self.label(inner, union),
            Ty::Named(id) => {
                let name = &self.defs[*id].name;
                let own = name
                    .strip_prefix(union)
                    .filter(|rest| rest.starts_with(char::is_uppercase) && *rest != "Self");
                own.unwrap_or(name).to_owned()
            }
        }
    }

    fn id(&self, def: &Def<'_>, inner: &Ty) -> Vec<TokenStream> {
        let is_number = *inner == Ty::Integer;
        let derives = if is_number { quote!(Copy, Eq, Hash,) } else { quote!(Eq, Hash,) };
        let head = self.head(def, derives, Some(quote!(transparent)));
        let (name, inner) = (ident(&def.name), self.ty(inner));
        let from = if is_number {
            quote!(impl From<i64> for #name { fn from(id: i64) -> Self { Self(id) } })
        } else {
            quote!(impl<T: Into<String>> From<T> for #name { fn from(id: T) -> Self { Self(id.into()) } })
        };
        vec![quote!(#head pub struct #name(pub #inner);), from]
    }
}

fn tells_null_from_absent(field: &Field<'_>) -> bool {
    matches!(field.ty, Ty::Nullable(_) | Ty::Any) && field.place.is_none_or(|place| place.is_body())
}

fn variant_names(wanted: impl Iterator<Item = String>) -> Vec<Ident> {
    let mut scope = Scope::reserving(&[UNLISTED]);
    wanted.map(|name| ident(&scope.take(name))).collect()
}

fn unlisted(ty: TokenStream) -> TokenStream {
    let name = ident(UNLISTED);
    quote! {
        #[doc = " A value that the spec does not list."]
        #[serde(untagged)]
        #name(#ty),
    }
}
