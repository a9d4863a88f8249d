//! JMX.
