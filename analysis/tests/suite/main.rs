mod compare;
mod coverage;
mod derived;
mod sensitivity;
mod steps;
mod summaries;
mod support;
mod tune;
