mod coverage;
mod output;
mod scene;
mod vertices;
