//! Spells a struct and its constructor.

use quote::quote;
use syn::{ImplItem, ImplItemFn, Item, ItemImpl, ItemStruct, parse_quote};

use super::idents::{Scope, ident, snake};
use super::items::Items;
use super::model::{Def, Field, Shape, Ty};
use super::{docs, syntax};

impl Items<'_> {
    pub(super) fn record(
        &self,
        def: &Def<'_>,
        fields: &[Field<'_>],
        extra: Option<&Ty>,
    ) -> Vec<syn::File> {
        let mut scope = Scope::reserving(&[]);
        let named: Vec<_> =
            fields.iter().map(|field| (field, scope.take(snake(field.key)))).collect();
        let extra = extra.map(|ty| (ty, scope.take_any(["extra".into(), "unlisted".into()])));
        let members = named.iter().map(|(field, name)| self.field(field, name));
        let last = extra.as_ref().map(|(ty, name)| {
            let attributes =
                vec![syntax::doc(" Any other properties."), syntax::list("serde", quote!(flatten))];
            syntax::field(attributes, name, self.map_of(ty))
        });

        let needs_values =
            fields.iter().any(|field| field.required && field.constant(self.defs).is_none());
        let derives = if needs_values { quote!() } else { quote!(Default,) };
        let name = ident(&def.name);
        let mut record: ItemStruct = parse_quote!(pub struct #name {});
        record.attrs =
            self.head(def, derives, extra.is_none().then(|| quote!(deny_unknown_fields)));
        record.fields = syn::Fields::Named(syn::FieldsNamed {
            brace_token: Default::default(),
            named: members.chain(last).collect(),
        });
        let constructor = (needs_values && def.is_input).then(|| {
            let mut block: ItemImpl = parse_quote!(impl #name {});
            block.items.push(ImplItem::Fn(self.constructor(&named, extra.map(|(_, name)| name))));
            syntax::file(Item::Impl(block))
        });
        [syntax::file(Item::Struct(record))].into_iter().chain(constructor).collect()
    }

    fn field(&self, field: &Field<'_>, name: &str) -> syn::Field {
        let doc = match field.place {
            Some(place) if field.doc.is_empty() => {
                Some(syntax::doc(&format!(" Sent in the {}.", place.name())))
            }
            _ => docs::summary(field.doc),
        };
        let optional = |wrapper| syntax::ty(wrapper, [self.ty(field.ty.without_null())]);
        let (ty, skip) = match (field.required, tells_null_from_absent(field)) {
            (true, _) => (self.ty(&field.ty), None),
            (false, true) => (
                optional("Nullable"),
                Some(quote!(default, skip_serializing_if = "Nullable::is_absent")),
            ),
            (false, false) => {
                (optional("Option"), Some(quote!(skip_serializing_if = "Option::is_none")))
            }
        };
        let key = field.key;
        let serde = super::items::serde([(key != name).then(|| quote!(rename = #key)), skip]);
        syntax::field(doc.into_iter().chain(serde).collect(), name, ty)
    }

    fn constructor(&self, fields: &[(&Field<'_>, String)], extra: Option<String>) -> ImplItemFn {
        let mut parameters = Vec::new();
        let values = fields.iter().map(|(field, text)| {
            let name = ident(text);
            if !field.required {
                return (
                    name,
                    syntax::value(if tells_null_from_absent(field) {
                        "Nullable::Absent"
                    } else {
                        "None"
                    }),
                );
            }
            let ty = self.ty(&field.ty);
            let is_id =
                field.ty.def().is_some_and(|id| matches!(self.defs[id].shape, Shape::Id(_)));
            let value = if field.constant(self.defs).is_some() {
                parse_quote!(#ty::default())
            } else if is_id || field.ty == Ty::String {
                parameters.push(quote!(#name: impl Into<#ty>));
                parse_quote!(#name.into())
            } else {
                parameters.push(quote!(#name: #ty));
                syntax::value(text)
            };
            (name, value)
        });
        let body = syntax::self_with(
            values.chain(extra.map(|name| (ident(&name), parse_quote!(BTreeMap::new())))),
        );
        let mut constructor: ImplItemFn = parse_quote!(pub fn new(#(#parameters),*) -> Self {});
        constructor.attrs.push(syntax::doc(" Sets the required fields."));
        constructor.block.stmts.push(syn::Stmt::Expr(body, None));
        constructor
    }
}

fn tells_null_from_absent(field: &Field<'_>) -> bool {
    matches!(field.ty, Ty::Nullable(_) | Ty::Any) && field.place.is_none_or(|place| place.is_body())
}
