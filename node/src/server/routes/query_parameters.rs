//! Refusing a query parameter that a route does not take. Ignoring a mistyped filter would give a
//! wrong answer that looks right.

use std::collections::HashMap;
use std::sync::Arc;

use axum::extract::{MatchedPath, Request, State};
use axum::middleware::Next;
use axum::response::Response;
use rps_client::{Code, Error};
use utoipa::openapi::path::{Operation, Parameter, ParameterIn};
use utoipa::openapi::{OpenApi, RefOr};

use crate::http::api_error::ApiResult;

/// The most of an unknown name that an error repeats.
const MAX_SHOWN_CHARS: usize = 64;

/// The names of the query parameters of each route under `/v1`.
pub(super) struct QueryParameters {
    by_route: HashMap<String, Vec<String>>,
}

impl QueryParameters {
    pub(super) fn described_in(description: &OpenApi) -> Self {
        let mut by_route = HashMap::new();
        for (route, item) in &description.paths.paths {
            if route.starts_with("/v1/") {
                let operations = [&item.get, &item.post].into_iter().flatten();
                by_route.insert(route.clone(), operations.flat_map(query_names).collect());
            }
        }
        Self { by_route }
    }

    fn check(&self, route: &str, query: &str) -> Result<(), Error> {
        let Some(known) = self.by_route.get(route) else { return Ok(()) };
        let given: Vec<(String, String)> = serde_urlencoded::from_str(query)
            .map_err(|error| Error::new(Code::BadRequest, error))?;
        let Some((unknown, _)) = given.iter().find(|(name, _)| !known.contains(name)) else {
            return Ok(());
        };
        let takes = if known.is_empty() { "none".into() } else { known.join(", ") };
        let message =
            format!("{route} has no parameter `{unknown:.MAX_SHOWN_CHARS$}`: it takes {takes}");
        Err(Error::new(Code::BadRequest, message))
    }
}

fn query_names(operation: &Operation) -> impl Iterator<Item = String> {
    operation.parameters.iter().flatten().filter_map(|parameter| match parameter {
        RefOr::T(Parameter { name, parameter_in: ParameterIn::Query, .. }) => Some(name.clone()),
        _ => None,
    })
}

pub(super) async fn refuse_unknown(
    State(parameters): State<Arc<QueryParameters>>,
    request: Request,
    next: Next,
) -> ApiResult<Response> {
    if let Some(query) = request.uri().query()
        && let Some(route) = request.extensions().get::<MatchedPath>()
    {
        parameters.check(route.as_str(), query)?;
    }
    Ok(next.run(request).await)
}
