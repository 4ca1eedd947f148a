// assets.c writes this module from proto's vocabularies.
export const runStatuses: string[], failureReasons: string[], reportStates: string[];
