//! The validators that this one is connected to.

use toml_edit::DocumentMut;

/// The engine's `persistent_peers`, each as `id@host:port`, perhaps with this validator among them.
#[derive(Clone)]
pub(super) struct Peers(Vec<String>);

impl Peers {
    pub(super) fn in_config(config: &DocumentMut) -> Self {
        let setting = config.get("p2p").and_then(|table| table.get("persistent_peers"));
        let list = setting.and_then(|setting| setting.as_str()).unwrap_or_default();
        Self(
            list.split(',')
                .map(str::trim)
                .filter(|peer| !peer.is_empty())
                .map(str::to_owned)
                .collect(),
        )
    }

    pub(super) fn addresses(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(String::as_str)
    }

    pub(super) fn ids(&self) -> impl Iterator<Item = &str> {
        self.addresses().map(node_id_of)
    }
}

/// The `id` of `id@host:port`, which the engine also takes with `tcp://` in front.
pub(super) fn node_id_of(peer: &str) -> &str {
    let peer = peer.trim_start_matches("tcp://");
    match peer.split_once('@') {
        Some((node_id, _)) => node_id,
        None => peer,
    }
}
