SELECT CASE WHEN nickname IS NULL THEN email ELSE nickname END AS label
FROM account a
WHERE (SELECT count(*) FROM login WHERE account_id = a.id) > 0;

SELECT * FROM account WHERE nickname = NULL LIMIT 10;

SELECT id FROM account WHERE id NOT IN (SELECT account_id FROM login);

-- planwright:ignore reads_password -- this is the check
SELECT password_hash FROM account WHERE email = $1;
