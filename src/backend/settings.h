/*
 * settings.h
 *	  The settings that apply with or without the listener.
 */
#ifndef SCHEMAREG_SETTINGS_H
#define SCHEMAREG_SETTINGS_H

extern int max_schema_kb;
extern int max_body_kb;
extern int max_work_kb;
extern int schema_cache_kb;
extern char *reason_setting;

#endif
