// Constants that horizon/_page/bundle.py puts in front of the modules.

/** The name of the events by which the library and the probe speak to each other. */
declare const CHANNEL: string;
/** Both run in the page's own world, after its scripts. */
declare const LATE: boolean;
/** The file name under which an agent's script runs. */
declare const SCRIPT_NAME: string;
/** Patterns for the names of secret fields, from capture/secret_names.py. */
declare const SECRET_FIELD_NAMES: { password: string; credential: string; number: string };
