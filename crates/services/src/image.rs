//! Descriptors of texture and surface objects.
