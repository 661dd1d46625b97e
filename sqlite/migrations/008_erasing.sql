-- +goose Up

-- How many commits have erased text since the file was last rebuilt by VACUUM.
ALTER TABLE scrub RENAME COLUMN next_page TO erasures;
UPDATE scrub SET erasures = 1; -- the first VACUUM also lets the file shrink from then on

-- private: the rows may hold text that must leave the files. upload: the path of the document that
-- is being written under these ids.
ALTER TABLE litter RENAME TO garbage;
ALTER TABLE garbage ADD COLUMN private INTEGER NOT NULL DEFAULT TRUE;
ALTER TABLE garbage ADD COLUMN upload BLOB;

ALTER TABLE segments RENAME COLUMN shelf TO corpus;
ALTER TABLE stale RENAME COLUMN shelf TO corpus;

-- Turns from before version 3 do not say who posted their thread. Only unclosed ones are asked that.
UPDATE turns SET person = doc ->> 'author' FROM messages WHERE id = thread AND state < 2 AND person = '';
