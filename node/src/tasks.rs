//! Running part of a request's work on another thread or task.

use rps_client::Error;

/// Runs `job` on a thread that may block, so that it does not hold up other requests. Use it for
/// anything that waits on the disk or the network, or that computes for long.
pub(crate) async fn run_blocking<T: Send + 'static>(
    job: impl FnOnce() -> Result<T, Error> + Send + 'static,
) -> Result<T, Error> {
    tokio::task::spawn_blocking(job).await.map_err(Error::storage)?
}

/// Runs `work` as a task of its own, which is not cancelled if the client disconnects.
///
/// Any permit that `work` owns is therefore held until the work is really done.
pub(crate) async fn run_to_completion<T: Send + 'static>(
    work: impl Future<Output = Result<T, Error>> + Send + 'static,
) -> Result<T, Error> {
    tokio::spawn(work).await.map_err(|_| Error::busy())?
}

/// [`run_blocking`], holding `permit` until the job is done. The job goes on even if the client
/// disconnects, so its request cannot hold the permit.
pub(crate) async fn run_blocking_with<T: Send + 'static>(
    permit: impl Send + 'static,
    job: impl FnOnce() -> Result<T, Error> + Send + 'static,
) -> Result<T, Error> {
    run_blocking(move || {
        let result = job();
        drop(permit);
        result
    })
    .await
}
