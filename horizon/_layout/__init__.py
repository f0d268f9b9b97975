"""Layout captures: `options` says what is asked for, `capturing` takes the pictures, and `fonts` judges the faces."""
