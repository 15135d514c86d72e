-- The rows that a service of format 1 wrote beside the people of gallery-1.db.
INSERT INTO keys VALUES
    (1, 'office', 'admin', false, 300, 1798908576.90, NULL),
    (2, 'door', 'client', true, 20, 1798908576.93, NULL),
    (3, 'old', 'client', false, 300, 1798908576.93, 1798908576.94);
INSERT INTO credentials VALUES
    ('2af1d68a2e09523342c050ed977d99889d774920323f3a57ccb567248027ffab', 'key', 1, NULL),
    ('e8dbcd466ba583a8cfe44e3bd0a489a65fa8d37ecfbe19241a7c3214cdffcdcc', 'key', 2, NULL);
INSERT INTO lockouts VALUES (2, 2, 1, 0);
INSERT INTO challenges VALUES ('jsoUtu6UIv7eyDT_8lqfhRYk', 2, 'left up', 1798908636.97);
INSERT INTO attempts VALUES
    (1, 1798908576.95, 2, 'verify', 1, 'match', 12.5, true),
    (2, 1798908576.96, 1, 'identify', NULL, 'no_match', 0.7, NULL),
    (3, 1798908576.97, 2, 'verify', 2, 'no_match', 1.5, NULL);
INSERT INTO service_settings VALUES ('retention_days', 90), ('first_started_at', 1798908576.99);
